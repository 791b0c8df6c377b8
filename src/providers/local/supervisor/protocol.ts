import type { ClusterRecord } from '../folder.js';
import type { Cluster } from './cluster.js';

/** The first line on the supervisor's standard input. The input then stays open for as long as the run lives. */
export interface Startup {
  folder: string;
  record: Omit<ClusterRecord, 'control'>;
}

/** Its one line of answer. */
export type Greeting = { claimed: boolean } | { error: string };

export const METHODS = [
  'boot',
  'runMember',
  'runAhead',
  'previewPrograms',
  'awaitStart',
  'runNode',
  'shapeNodes',
  'isolate',
  'simulationNotes',
  'bookProgram',
  'isProgramBooked',
  'confirmProgram',
  'dismissProgram',
  'isServedByProgram',
  'resyncNodes',
  'runEtcd',
  'etcdVersions',
  'enableEtcdDowngrade',
  'isEtcdDowngrading',
  'snapshot',
  'restore',
  'layout',
  'report',
  'reportNodes',
  'proxyVersions',
  'nodeBacklog',
  'nextCrash',
  'amend',
  'destroy',
] as const satisfies readonly (keyof Cluster)[];

export type Method = (typeof METHODS)[number];

export interface Reply {
  result?: unknown;
  error?: string;
  transient?: boolean;
}
