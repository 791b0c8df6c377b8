import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fixture } from './scratch.js';

export const caseFile = (name: string) => fixture('cases', `${name}.yaml`);

export const between = (create: string, update: string) => ['--create-release', create, '--update-release', update];

/** Each finding of this severity, as `kind Kind/name path`. */
export const foundAs = (report: any, severity: string) =>
  report.findings
    .filter((finding: any) => finding.severity === severity)
    .map(({ kind, object, path }: any) =>
      [kind, object && `${object.kind}/${object.name}`, path].filter(Boolean).join(' '),
    );

/** The text of every file in a run's folder. */
export const everythingIn = (folder: string) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8'))
    .join('\n');
