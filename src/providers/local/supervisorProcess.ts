import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { builtScript } from '../../base/paths.js';
import type { ClusterFolder } from './folder.js';
import { searchPath } from './nodes/real/host.js';
import { GO_SETTINGS } from './supervisor/goSettings.js';
import type { Greeting, Startup } from './supervisor/protocol.js';
import { MARKER } from './sweep.js';

interface Started {
  child: ChildProcessWithoutNullStreams;
  /** Resolves with what it complained of. */
  ended: Promise<string>;
}

// A supervisor holds little, and there may be many of them.
const SMALL_HEAP = ['--max-semi-space-size=4'];

/** A cluster's supervisor, as its run holds it. It makes nothing before `claim`, and ends with a run that never asks. */
export class SupervisorProcess {
  private claiming?: Promise<void>;
  private started?: Started;

  constructor(private readonly folder: ClusterFolder) {}

  /** Rejects if the id was taken. Resolves at once if none was claimed. */
  get claimed(): Promise<void> {
    return this.claiming ?? Promise.resolve();
  }

  /** An unclaimed one may have ended, as when a cluster with this id was deleted meanwhile, and is then replaced. */
  start(): Started {
    if (this.started?.child.exitCode !== null || this.started.child.signalCode !== null)
      this.started = startSupervisor(this.folder);
    return this.started;
  }

  claim(record: Startup['record']): void {
    this.claiming ??= greet(this.start(), { folder: this.folder.path, record });
  }

  /** Ends it, unless it was asked to claim a cluster. Resolves with whether it was, once it has answered. */
  async dismiss(): Promise<boolean> {
    if (this.claiming) return this.claiming.catch(() => undefined).then(() => true);
    this.started?.child.kill('SIGKILL');
    await this.started?.ended;
    return false;
  }

  /** It then removes its cluster, or lives on with one that is kept. */
  async letGo(): Promise<void> {
    if (!this.claiming) await this.dismiss();
    for (const stream of this.started?.child.stdio ?? []) stream?.destroy();
    this.started?.child.unref();
  }
}

function startSupervisor(folder: ClusterFolder): Started {
  // Nothing else is passed on: etcd reads ETCD_* variables, and Go programs would send loopback traffic to a proxy.
  const env = { [MARKER]: folder.path, PATH: searchPath(), ...GO_SETTINGS };
  const script = builtScript('src/providers/local/supervisor/supervisor.main');
  const child = spawn(process.execPath, [...SMALL_HEAP, script], { detached: true, cwd: '/', env });
  let complaint = '';
  child.stderr.on('data', (chunk: Buffer) => (complaint += chunk.toString()));
  child.stdin.on('error', () => undefined);
  const ended = once(child, 'close').then(
    () => complaint.trim(),
    (error: Error) => complaint.trim() || error.message,
  );
  return { child, ended };
}

async function greet({ child, ended }: Started, startup: Startup): Promise<void> {
  child.stdin.write(`${JSON.stringify(startup)}\n`);
  const answer = once(createInterface({ input: child.stdout }), 'line') as Promise<[string]>;
  const greeting = await Promise.race([
    answer.then(([line]) => JSON.parse(line) as Greeting),
    ended.then((complaint) => ({ error: complaint || 'it ended at once' })),
  ]);
  if ('error' in greeting) throw new Error(`the cluster's supervisor did not start: ${greeting.error}`);
  if (!greeting.claimed) throw new Error(`another run has just created a cluster ${startup.record.id}`);
}
