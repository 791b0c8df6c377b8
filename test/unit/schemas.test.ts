import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import { expect } from 'chai';
import { parse } from 'yaml';
import { matrixJsonSchema, planJsonSchema } from '../../scripts/schemas.js';
import { root } from '../support/scratch.js';

function problemsBy(schema: object) {
  const validate = new Ajv({ unknownFormats: 'ignore', logger: false }).compile(JSON.parse(JSON.stringify(schema)));
  return (value: unknown) => (validate(value) ? '' : JSON.stringify(validate.errors));
}

describe('the JSON Schema of plans', () => {
  let problems: (value: unknown) => string;
  const ofStep = (step: object) => problems({ name: 'a', steps: [step] });
  before(async () => (problems = problemsBy(await planJsonSchema())));

  it('accepts every built-in plan', () => {
    for (const file of readdirSync(join(root, 'plans')).filter((name) => name.endsWith('.yaml'))) {
      expect(problems(parse(readFileSync(join(root, 'plans', file), 'utf8'))), file).to.equal('');
    }
  });

  it("accepts variables, slashes and users' own actions", () => {
    expect(ofStep({ action: 'update/cluster/partial', with: { stopAfter: '${POINT}' } })).to.equal('');
    expect(ofStep({ action: 'verify my thing', with: { any: 1 } })).to.equal('');
  });

  it("knows each action's inputs, in every place where a step can stand", () => {
    const step = { action: 'update cluster partial', with: { stopAfter: 'nowhere' } };
    expect(ofStep(step)).to.contain('control-plane');
    expect(ofStep({ each: 'minor', steps: [step] })).to.contain('control-plane');
    expect(problems({ name: 'a', steps: [{ action: 'a' }], finally: [step] })).to.contain('control-plane');
    expect(ofStep({ action: 'delete cluster', with: { force: true } })).to.contain('force');
    expect(ofStep({ action: 'delete cluster', timout: '1m' })).to.contain('timout');
  });
});

describe('the JSON Schema of matrices', () => {
  it('accepts a matrix, and refuses mistakes', () => {
    const problems = problemsBy(matrixJsonSchema());
    const matrix = { plans: ['pl003', './own.yaml'], releases: ['v1.33.4', 1.34], axes: { rollback: ['binary'] } };
    expect(problems(matrix)).to.equal('');
    expect(problems({ ...matrix, paths: 'adjacant' })).to.contain('adjacent');
    expect(problems({ ...matrix, axes: { rollback: 'binary' } })).to.contain('rollback');
    expect(problems({ releases: matrix.releases })).to.contain('plans');
  });
});
