import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bareUpgrade } from './bare.js';
import { KUBECNFM, measure, median, placesIn, ratioRow, type Row } from './measure.js';
import { deployment } from './workloads.js';

const ROUNDS = 5;

export async function planRows(scratch: string): Promise<Row[]> {
  const pl003 = [...KUBECNFM, 'plan', 'pl003', ...placesIn(scratch)];
  // These come first because they also fetch the programs.
  await measure(pl003);
  const few = await measure([...pl003, '--workers', '20'], { sample: true });
  const many = await measure([...pl003, '--workers', '200'], { sample: true });
  const upstream = process.env.TEST_UPSTREAM_DIR;
  const [platform, unmeasured] = ['The same with a whole platform', 'not measured, since TEST_UPSTREAM_DIR is not set'];
  const cases = [
    { what: 'pl003 with all its checks ÷ bare script', args: [], most: 1.5 },
    ...(upstream
      ? [{ what: platform, args: ['--manifests', join(upstream, 'platform', 'manifests')], most: 4.5 }]
      : []),
    { what: 'The same with 300 Deployments', args: ['--manifests', writeDeployments(scratch, 300)], most: 4 },
  ].map((one) => ({ ...one, ours: [] as number[], bare: [] as number[] }));
  // A shared machine's speed drifts, so each run has a bare one beside it.
  for (let round = 0; round < ROUNDS; round++)
    for (const { args, ours, bare } of cases) {
      bare.push(await bareUpgrade(mkdtempSync(join(scratch, 'bare-')), 'v1.33.4', 'v1.34.3'));
      ours.push((await measure([...pl003, ...args])).seconds);
    }
  return [
    ...cases.map(({ what, ours, bare, most }) => ratioRow(what, median(ours), median(bare), 's', most)),
    ...(upstream ? [] : [{ what: platform, result: unmeasured, target: 'at most 4.5', met: true }]),
    ratioRow("200 ÷ 20 nodes: the harness's processor time", many.cpuSeconds, few.cpuSeconds, 's', 10),
    ratioRow("200 ÷ 20 nodes: the harness's memory", many.megabytes, few.megabytes, 'MB', 10),
  ];
}

function writeDeployments(scratch: string, length: number): string {
  const file = join(scratch, 'deployments.json');
  const items = Array.from({ length }, (_, index) => deployment(`app-${index}`));
  writeFileSync(file, JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  return file;
}
