import { join } from 'node:path';
import { messageOf } from '../../../base/errors.js';
import { statusOf } from '../../../kube/apiError.js';
import { Kube, type ServerVersion } from '../../../kube/client.js';
import type { ClusterFolder } from '../folder.js';
import { Component, type ComponentStatus, type Launch } from './component.js';
import { type Flags, localUrl } from './flags.js';
import { coreSettings } from './goSettings.js';
import { fitCommand } from './ownFlags.js';

/** Which programs a member is to run, and how. */
export interface MemberSpec {
  release: string;
  programs: string;
  flags: string[];
}

/** What a member says of itself when asked. */
export interface MemberReport extends ComponentStatus {
  version?: string;
  /** The minor that an API server behaves as, such as `1.33`. */
  behavesAs?: string;
}

const PROBE_TIMEOUT_MS = 5000;
// A controller manager gives up after ten seconds without an API server.
const HEAD_START_MS = 5000;

/** One place in the control plane, such as `kube-apiserver-1`, whose program is swapped over time. */
export class Member {
  component?: Component;
  /** Resolves once its program has answered that it is not ready yet. */
  readonly answered: Promise<void>;
  private onAnswer?: () => void;
  private spec?: MemberSpec;
  /** That of the running controller, which says it only among all its metrics. */
  private version?: string;
  private headStart?: NodeJS.Timeout;
  private readonly client: Kube;

  constructor(
    private readonly folder: ClusterFolder,
    readonly name: string,
    private readonly place: { program: string; port: number; flags: Flags } & Pick<
      Launch,
      'onReady' | 'onLeave' | 'onCrash'
    >,
  ) {
    this.client = Kube.connect(folder.connection(localUrl(place.port)));
    this.answered = new Promise((resolve) => (this.onAnswer = resolve));
  }

  get isApiServer(): boolean {
    return this.place.program === 'kube-apiserver';
  }

  /** Stops what runs here and starts this instead, unless it is running already. */
  async run(spec: MemberSpec): Promise<void> {
    clearTimeout(this.headStart);
    if (this.component?.isRunning && JSON.stringify(spec) === JSON.stringify(this.spec)) return;
    const { program, port, flags, onReady, onLeave, onCrash } = this.place;
    const fitted = await fitCommand(join(spec.programs, program), flags, spec.flags);
    const predecessor = this.isApiServer ? this.component : undefined;
    await (predecessor ? predecessor.vacate(port) : this.component?.stop());
    [this.spec, this.version] = [spec, undefined];
    this.component = new Component({
      name: this.name,
      release: spec.release,
      ...fitted,
      cwd: this.folder.path,
      env: { ...process.env, ...coreSettings(program) },
      logFile: this.folder.file('logs', `${this.name}.log`),
      predecessor,
      probe: () => this.probe(),
      onReady,
      onLeave,
      onCrash,
    });
  }

  /** Starts it before it is due. Unless `run` soon asks for it, it is stopped before it gives up by itself. */
  async runAhead(spec: MemberSpec, patienceMs = HEAD_START_MS): Promise<void> {
    await this.run(spec);
    this.headStart = setTimeout(() => void this.component?.stop('SIGKILL'), patienceMs);
  }

  async report(): Promise<MemberReport | undefined> {
    const { component } = this;
    const status = component?.status();
    if (status?.state !== 'ready') return status;
    try {
      await this.probe();
      if (this.isApiServer) return { ...status, ...(await this.askVersion()) };
      const version = this.version ?? (await this.askMetrics());
      if (component === this.component) this.version = version;
      return { ...status, version };
    } catch (error) {
      return { ...status, detail: messageOf(error) };
    }
  }

  private async probe(): Promise<void> {
    const path = this.isApiServer ? '/readyz' : '/healthz';
    const request = { path, query: { verbose: 'true' }, timeoutMs: PROBE_TIMEOUT_MS, once: true };
    const checks = await this.client.text(request).catch((error: unknown) => {
      if (statusOf(error)) this.onAnswer?.();
      const failing = statusOf(error)?.message.match(/(?<=\[-\])\S+/g);
      throw new Error(failing ? `${path} fails on ${failing.join(', ')}` : messageOf(error));
    });
    // It is healthy before it has started its controllers, and exits if the API server goes away while it does that.
    // Their own checks are added once all have started.
    if (this.place.program === 'kube-controller-manager' && !/^\[\+\](?!ping|leaderElection)/m.test(checks)) {
      throw new Error('it has not started its controllers yet');
    }
  }

  private async askVersion(): Promise<Pick<MemberReport, 'version' | 'behavesAs'>> {
    const said = await this.client.json<ServerVersion & { major: string; minor: string }>({
      path: '/version',
      timeoutMs: PROBE_TIMEOUT_MS,
    });
    const version = said.gitVersion;
    if (said.emulationMinor) return { version, behavesAs: `${said.emulationMajor}.${said.emulationMinor}` };
    if (!this.spec?.flags.some((flag) => flag.startsWith('--emulated-version')))
      return { version, behavesAs: `${said.major}.${parseInt(said.minor)}` };
    // Before 1.33 only the OpenAPI documents show the emulated version.
    const { info } = await this.client.json<{ info: { version: string } }>({
      path: '/openapi/v3/version',
      timeoutMs: PROBE_TIMEOUT_MS,
    });
    return { version, behavesAs: info.version };
  }

  private async askMetrics(): Promise<string | undefined> {
    const metrics = await this.client.text({ path: '/metrics', accept: 'text/plain', timeoutMs: PROBE_TIMEOUT_MS });
    return versionInMetrics(metrics);
  }
}

export function versionInMetrics(metrics: string): string | undefined {
  return /^kubernetes_build_info\{.*git_version="([^"]+)"/m.exec(metrics)?.[1];
}
