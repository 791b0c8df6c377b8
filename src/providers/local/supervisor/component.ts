import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { closeSync, fstatSync, openSync, readFileSync, writeSync } from 'node:fs';
import { messageOf } from '../../../base/errors.js';
import { sleep } from '../../../base/time.js';
import { SECOND } from '../../../base/duration.js';
import { shellCommand } from '../../../base/quote.js';
import { findOnPath } from '../../../base/findProgram.js';
import { childOf } from './childOf.js';
import { logExcerpt } from './logExcerpt.js';
import { claimAndRelease } from './ports.js';

export interface Launch {
  name: string;
  release: string;
  command: string[];
  /** The supervisor's own, unless they are given. */
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  /** Gives the command that is really run, such as one that enters a node first. */
  wrap?: (command: string[]) => string[];
  /** The process only waits for its one child, which is the one to signal. */
  forks?: boolean;
  /** It is part of the harness, not of what is tested. */
  scaffolding?: boolean;
  /** Why its end is the harness's fault and not the release's, if it is. */
  ownFault?: (logs: readonly string[]) => string | undefined;
  logFile: string;
  /** It has given up its port and is about to end. This one is not ready until it has. */
  predecessor?: Component;
  /** Rejects with the reason while the component is not ready. */
  probe: () => Promise<unknown>;
  probeIntervalMs?: number;
  onReady?: () => void;
  /** It is being stopped, or has ended. */
  onLeave?: () => void;
  /** It ended though nobody stopped it. */
  onCrash: (status: ComponentStatus) => void;
}

export interface ComponentStatus {
  name: string;
  release: string;
  state: 'starting' | 'ready' | 'stopped' | 'crashed';
  /** Why it is not ready, or how it ended. */
  detail: string;
  logs: string[];
  scaffolding?: boolean;
  /** Missing from the supervisor of a cluster that an earlier release kept. */
  startedAt?: number;
}

const PROBE_INTERVAL_MS = 40;
const STOP_GRACE_MS = 15 * SECOND;

let tether: string[] | undefined;

/** With this prefix the kernel ends a component when the supervisor dies, even by SIGKILL. */
function findTether(): string[] {
  const [setpriv, flags] = [findOnPath('setpriv'), ['--pdeathsig', 'KILL']];
  return setpriv && spawnSync(setpriv, [...flags, 'true']).status === 0 ? [setpriv, ...flags] : [];
}

/** One run of one program, from its start to its end. */
export class Component {
  /** Resolves once it is no longer starting. */
  readonly started: Promise<void>;
  private readonly ended: Promise<void>;
  private readonly child: ChildProcess;
  private readonly logStart: number;
  private readonly startedAt = Date.now();
  private state: ComponentStatus['state'] = 'starting';
  private ownFault?: string;
  private detail = 'it has not answered yet';

  constructor(readonly launch: Launch) {
    const log = openSync(launch.logFile, 'a');
    writeSync(log, `--- ${new Date().toISOString()} ${shellCommand(launch.command)}\n`);
    this.logStart = fstatSync(log).size;
    const [program = '', ...args] = [
      ...(tether ??= findTether()),
      ...(launch.wrap?.(launch.command) ?? launch.command),
    ];
    this.child = spawn(program, args, { cwd: launch.cwd, env: launch.env, stdio: ['ignore', log, log] });
    closeSync(log);
    this.ended = new Promise<string>((resolve) => {
      this.child.on('error', (error) => resolve(`could not be started (${error.message})`));
      this.child.on('exit', (code, signal) =>
        resolve(signal ? `was killed by ${signal}` : `exited with status ${code}`),
      );
    }).then((how) => this.onEnd(how));
    this.started = Promise.race([this.probeUntilReady(), this.ended]);
  }

  get isRunning(): boolean {
    return this.state === 'starting' || this.state === 'ready';
  }

  get pid(): number | undefined {
    return this.child.pid;
  }

  /** Resolves once it is ready, and rejects if it ends first. */
  async ready(): Promise<void> {
    await this.started;
    const { name, state, detail, logs } = this.status();
    if (state !== 'ready') throw new Error([`${name}: ${detail}`, ...logs].join('\n'));
  }

  /** What it has written since it started. */
  log(): string {
    const text = readFileSync(this.launch.logFile).subarray(this.logStart).toString();
    const pid = this.launch.predecessor?.pid;
    // Each line of a Kubernetes program names its process.
    return pid ? text.replace(new RegExp(String.raw`^[IWEF]\d{4} \S+ +${pid} .*\n`, 'gm'), '') : text;
  }

  status(): ComponentStatus {
    const { name, release } = this.launch;
    const scaffolding = this.ownFault ? true : this.launch.scaffolding;
    const logs = this.state === 'ready' ? [] : logExcerpt(this.log());
    return { name, release, state: this.state, detail: this.detail, logs, scaffolding, startedAt: this.startedAt };
  }

  async stop(signal: 'SIGTERM' | 'SIGKILL' = 'SIGTERM'): Promise<void> {
    if (this.isRunning) this.launch.onLeave?.();
    [this.state, this.detail] = ['stopped', 'it was stopped'];
    this.kill(signal);
    const timer = setTimeout(() => this.kill('SIGKILL'), STOP_GRACE_MS);
    await Promise.all([this.ended.finally(() => clearTimeout(timer)), this.launch.predecessor?.stop('SIGKILL')]);
  }

  /** Stops it, and resolves once its port is free. An API server then idles for another second before it ends. */
  async vacate(port: number): Promise<void> {
    // One that is still starting may yet take the port.
    if (this.state !== 'ready') return this.stop();
    const stopped = this.stop().then(() => true);
    const isFree = (): Promise<boolean> =>
      claimAndRelease(port).then(
        () => true,
        () => false,
      );
    while (!(await isFree())) if (await Promise.race([stopped, sleep(PROBE_INTERVAL_MS)])) return;
  }

  private kill(signal: NodeJS.Signals): void {
    const alive = this.child.exitCode === null && this.child.signalCode === null;
    const inner = alive && this.launch.forks ? childOf(this.pid) : undefined;
    try {
      if (inner) process.kill(inner, signal);
      else this.child.kill(signal);
    } catch {
      // It ended by itself just now.
    }
  }

  private async probeUntilReady(): Promise<void> {
    for (;;) {
      const problem = await this.launch.probe().then(() => undefined, messageOf);
      if (problem === undefined) await this.launch.predecessor?.ended;
      if (this.state !== 'starting') return;
      this.detail = problem ?? '';
      if (problem === undefined) break;
      await sleep(this.launch.probeIntervalMs ?? PROBE_INTERVAL_MS);
    }
    this.state = 'ready';
    this.launch.onReady?.();
  }

  private onEnd(how: string): void {
    if (!this.isRunning) return;
    this.detail = this.state === 'starting' ? `${how} before it was ready` : how;
    if (this.state === 'starting') this.ownFault = this.launch.ownFault?.(logExcerpt(this.log()));
    if (this.ownFault) this.detail += `, which says nothing of the release (${this.ownFault})`;
    this.state = 'crashed';
    this.launch.onLeave?.();
    this.launch.onCrash(this.status());
  }
}
