import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { builtScript } from '../../base/paths.js';
import type { ClusterFolder } from './folder.js';
import { searchPath } from './nodes/real/host.js';
import { GO_SETTINGS } from './supervisor/goSettings.js';
import type { Greeting, Startup } from './supervisor/protocol.js';
import { MARKER } from './sweep.js';

// A supervisor holds little, and there may be many of them.
const SMALL_HEAP = ['--max-semi-space-size=4'];

/** A cluster's supervisor, as its run holds it. It makes nothing before `claim`, and ends with a run that never asks. */
export class SupervisorProcess {
  /** Rejects if the id is taken. */
  claimed?: Promise<void>;
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly ended: Promise<unknown>;
  private complaint = '';

  constructor(private readonly folder: ClusterFolder) {
    // Nothing else is passed on: etcd reads ETCD_* variables, and Go programs would send loopback traffic to a proxy.
    const env = { [MARKER]: folder.path, PATH: searchPath(), ...GO_SETTINGS };
    const script = builtScript('src/providers/local/supervisor/supervisor.main');
    this.child = spawn(process.execPath, [...SMALL_HEAP, script], { detached: true, cwd: '/', env });
    this.ended = once(this.child, 'close').catch((error: Error) => (this.complaint ||= error.message));
    this.child.stderr.on('data', (chunk: Buffer) => (this.complaint += chunk.toString()));
    this.child.stdin.on('error', () => undefined);
  }

  /** It has ended unasked, as when a cluster with this id was deleted meanwhile. */
  get isSpent(): boolean {
    return !this.claimed && (this.child.exitCode !== null || this.child.signalCode !== null);
  }

  claim(record: Startup['record']): void {
    this.claimed ??= this.greet({ folder: this.folder.path, record });
  }

  /** Ends it, unless it has been given a cluster. */
  async dismiss(): Promise<void> {
    if (this.claimed) return;
    this.child.kill('SIGKILL');
    await this.ended;
  }

  /** It then removes its cluster, or lives on with one that is kept. */
  async letGo(): Promise<void> {
    await this.dismiss();
    for (const stream of this.child.stdio) stream?.destroy();
    this.child.unref();
  }

  private async greet(startup: Startup): Promise<void> {
    this.child.stdin.write(`${JSON.stringify(startup)}\n`);
    const answer = once(createInterface({ input: this.child.stdout }), 'line') as Promise<string[]>;
    const [line] = await Promise.race([answer, this.ended.then(() => [])]);
    const greeting = line ? (JSON.parse(line) as Greeting) : { error: this.complaint.trim() || 'it ended at once' };
    if ('error' in greeting) throw new Error(`the cluster's supervisor did not start: ${greeting.error}`);
    if (!greeting.claimed) throw new Error(`another run has just created a cluster ${startup.record.id}`);
  }
}
