import { join } from 'node:path';
import * as z from 'zod';
import { type RunStatus, SCHEMA_VERSION, worstStatus } from '../journal/events.js';
import { isFolder } from '../releases/channels/folder.js';
import type { BaselineChange, MergedReport } from '../report/merged.js';
import type { Report } from '../report/report.js';
import { outlineOfRun } from './match.js';
import { readJson } from './record.js';

/** An earlier verdict, by cell. */
export type Baseline = ReadonlyMap<string, RunStatus>;

const schemaVersion = z.number().max(SCHEMA_VERSION);
const status = z.enum(['passed', 'failed', 'error', 'interrupted']);

const baselineSchema = z.union([
  z.object({ schemaVersion, runs: z.array(z.object({ cell: z.string(), status })) }).transform(({ runs }) => runs),
  z
    .object({
      schemaVersion,
      status,
      plan: z.string(),
      releases: z.object({ create: z.string().optional(), update: z.string().optional() }),
      repro: z.object({ env: z.record(z.string(), z.string()), command: z.array(z.string()) }),
    })
    .transform((run: Pick<Report, 'status' | 'plan' | 'releases' | 'repro'>) => [
      { cell: outlineOfRun(run).name, status: run.status },
    ]),
]);

/** Reads a `report.json`, merged or of one run, or the folder that holds it. */
export function loadBaseline(path: string): Baseline {
  return verdictsOf(readJson(isFolder(path) ? join(path, 'report.json') : path, baselineSchema, 'a report'));
}

export function compareWith(baseline: Baseline, merged: MergedReport): MergedReport {
  const verdicts = verdictsOf(merged.runs);
  const changeOf = (cell: string): BaselineChange => {
    const [before, now] = [baseline.get(cell), verdicts.get(cell)];
    if (!before) return 'new';
    if (now === 'failed' && before !== 'failed') return 'broken';
    return now === 'passed' && before === 'failed' && !merged.missing.includes(cell) ? 'fixed' : 'unchanged';
  };
  const cellsThatAre = (change: BaselineChange): string[] =>
    [...verdicts.keys()].filter((cell) => changeOf(cell) === change);
  return {
    ...merged,
    runs: merged.runs.map((run) => ({
      ...run,
      baseline: { change: changeOf(run.cell), status: baseline.get(run.cell) },
    })),
    baseline: { newlyBroken: cellsThatAre('broken'), newlyFixed: cellsThatAre('fixed') },
  };
}

function verdictsOf(runs: readonly { cell: string; status: RunStatus }[]): Baseline {
  const verdicts = new Map<string, RunStatus>();
  for (const run of runs) verdicts.set(run.cell, worstStatus([verdicts.get(run.cell) ?? 'passed', run.status]));
  return verdicts;
}
