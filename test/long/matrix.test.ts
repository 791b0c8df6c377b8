import { join } from 'node:path';
import { expect } from 'chai';
import { findingsOf, Workspace } from '../support/cli.js';
import { reportIn, verdictsOf } from '../support/matrix.js';

describe('a matrix on local clusters', function () {
  this.timeout(480_000);

  it('shows a green and a red cell when its two shards are merged, and repeats the red one', async () => {
    const workspace = new Workspace();
    workspace.file('matrix.yaml', { plans: ['pl003'], releases: ['v1.32.3', 'v1.33.4', 'v1.34.0'], paths: 'adjacent' });
    const shard = (status: number, index: number) =>
      workspace.expectExit(status, [
        'matrix',
        'matrix.yaml',
        '--shard',
        `${index}/2`,
        '--reports-dir',
        `shard${index}`,
      ]);
    await Promise.all([shard(0, 1), shard(1, 2)]);

    await workspace.expectExit(1, ['report', 'shard1', 'shard2', '--out', 'merged']);
    const merged = reportIn(workspace.folder, 'merged');
    expect(verdictsOf(merged)).to.deep.equal(['v1.33.4 passed', 'v1.34.0 failed']);
    expect(merged.missing).to.deep.equal([]);
    const rolled = (report: any) => findingsOf(report, 'workload-rolled').map(({ object }: any) => object.kind);
    expect(rolled(merged.runs[1])).to.include('StatefulSet');

    const reproEnv = join('merged', merged.runs[1].folder, 'repro.env');
    const { report } = await workspace.expectExit(1, ['plan', 'pl003', '--env-file', reproEnv]);
    expect(report.releases).to.deep.equal({ create: 'v1.33.4', update: 'v1.34.0' });
    expect(rolled(report)).to.include('StatefulSet');
    expect(workspace.leftovers()).to.deep.equal([]);
  });
});
