import { expect } from 'chai';
import { draftOf } from '../../../src/evidence/dryRuns/drafts.js';
import { declaredFields } from '../../../src/kube/fields.js';

describe('the draft of an object with a schema', () => {
  const written = { type: 'object' };
  const stored = { ...written, description: 'from somebody else' };
  function draft(apiVersion: string, kind: string) {
    const objectWith = (openAPIV3Schema: object, more = {}) => ({
      ...{ apiVersion, kind, metadata: { name: 'things.example.org' } },
      spec: { versions: [{ name: 'v1', schema: { openAPIV3Schema } }], ...more },
    });
    const object = objectWith(stored, { conversion: { strategy: 'None' } });
    const applied = { ref: { apiVersion }, declared: declaredFields(objectWith(written)) };
    return draftOf({ object, recorded: {} } as never, applied as never).spec;
  }

  it("has all of a CRD's schema, and nothing that was filled in beside it", () => {
    expect(draft('apiextensions.k8s.io/v1', 'CustomResourceDefinition')).to.deep.equal({
      versions: [{ name: 'v1', schema: { openAPIV3Schema: stored } }],
    });
  });

  it('has only what was written of the schema in another kind', () => {
    expect(draft('example.org/v1', 'Template')).to.deep.equal({
      versions: [{ name: 'v1', schema: { openAPIV3Schema: written } }],
    });
  });
});
