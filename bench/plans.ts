import { join } from 'node:path';
import { bareUpgrade } from './bare.js';
import { KUBECNFM, measure, median, ratioRow, type Row } from './measure.js';

const ROUNDS = 5;

export async function planRows(scratch: string): Promise<Row[]> {
  const pl003 = [...KUBECNFM, 'plan', 'pl003', '--reports-dir', join(scratch, 'reports'), '--state-dir', scratch];
  // These come first because they also fetch the programs.
  await measure(pl003);
  const few = await measure([...pl003, '--workers', '20'], { sample: true });
  const many = await measure([...pl003, '--workers', '200'], { sample: true });
  const [ours, bare]: [number[], number[]] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    ours.push((await measure(pl003)).seconds);
    bare.push(await bareUpgrade(join(scratch, `bare-${round}`), 'v1.33.4', 'v1.34.3'));
  }
  return [
    ratioRow('pl003 with all its checks ÷ bare script', median(ours), median(bare), 's', 1.5),
    ratioRow("200 ÷ 20 nodes: the harness's processor time", many.cpuSeconds, few.cpuSeconds, 's', 10),
    ratioRow("200 ÷ 20 nodes: the harness's memory", many.megabytes, few.megabytes, 'MB', 10),
  ];
}
