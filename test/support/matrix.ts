import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Workspace } from './cli.js';
import { fixture } from './scratch.js';

/** A workspace with a matrix.yaml whose cells run on the stand-in provider, where a move to v1.34.0 fails. */
export class MatrixWorkspace extends Workspace {
  constructor(releases: string[], more: object = {}) {
    super();
    const settings = { provider: 'stand-in', extensions: fixture('matrix', 'standIn.js') };
    this.file('matrix.yaml', { plans: [fixture('matrix', 'step.yaml')], releases, settings, ...more });
  }

  /** The stand-in's clusters. */
  clusters() {
    return existsSync(join(this.folder, 'clusters')) ? readdirSync(join(this.folder, 'clusters')) : [];
  }
}

export const reportIn = (...folder: string[]) => JSON.parse(readFileSync(join(...folder, 'report.json'), 'utf8'));

/** Each run's verdict, by the release that it moves to. */
export const verdictsOf = (merged: any) => merged.runs.map(({ to, status }: any) => `${to} ${status}`);
