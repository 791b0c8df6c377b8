import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { renderJson } from './json.js';
import { renderJunit } from './junit.js';
import type { Report } from './report.js';
import { renderReproEnv } from './reproEnv.js';

const FORMATS: Record<string, (report: Report) => string> = {
  'repro.env': renderReproEnv,
  'junit.xml': renderJunit,
  'report.json': renderJson,
};

export function writeReports(report: Report, folder: string): void {
  for (const [file, render] of Object.entries(FORMATS)) writeFileSync(join(folder, file), render(report));
}
