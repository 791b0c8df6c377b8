import { join } from 'node:path';
import { poll } from '../../executor/poll.js';
import type { Step } from '../../executor/step.js';
import { formatDuration, MINUTE } from '../../base/duration.js';
import { summarize } from '../../base/quote.js';
import type { Control } from './control.js';
import { componentFinding, crashFailure } from './crash.js';
import { belongsTo } from './nodes/driver.js';
import type { ClusterOptions } from './options.js';
import { CONTROL_PLANE_PROGRAMS, type Need, NODE_PROGRAMS, type ProgramStore } from './programs/store.js';
import type { EtcdBuild } from './supervisor/etcd.js';
import type { MemberSpec } from './supervisor/members.js';

// A pod can hold its kubelet up for minutes, as over a volume that cannot be mounted.
const KUBELET_PATIENCE_MS = MINUTE;

// A round takes a second. Reading the audit log is not worth it for a start that is going well.
const USUAL_START_ROUNDS = 6;

export const CONTROLLERS = ['kube-controller-manager', 'kube-scheduler'];

export const apiServerName = (index: number): string => `kube-apiserver-${index}`;
export const isApiServer = (name: string): boolean => name.startsWith('kube-apiserver');

export function releaseNeed(release: string, nodes?: ClusterOptions['nodes']): Need & { release: string } {
  return { release, programs: [...CONTROL_PLANE_PROGRAMS, ...(nodes === 'real' ? NODE_PROGRAMS : [])] };
}

/** A release to run and, for `--rollback emulated`, the older minor that it is to behave as. */
export interface Build {
  release: string;
  emulates?: string;
}

/** Starts and swaps a cluster's parts on behalf of one step, and tells the step how it goes. */
export class Operator {
  constructor(
    readonly control: Control,
    readonly step: Step,
    private readonly store: ProgramStore,
    private readonly options: ClusterOptions,
  ) {}

  /** Runs these members on a build, side by side, and waits until they are ready. */
  async runMembers(names: readonly string[], build: Build): Promise<void> {
    await this.startMembers(names, build);
    await this.awaitStarts(names, build);
  }

  /** Starts a new cluster's etcd, its first API server and, ahead of time, its controllers. */
  async boot(etcd: EtcdBuild, release: string, later: readonly string[]): Promise<void> {
    const [first, build] = [apiServerName(0), { release }];
    const pathsAt = (one: string): string[] =>
      CONTROL_PLANE_PROGRAMS.map((program) => join(this.programsOf(releaseNeed(one)), program));
    const [apiServer = '', ...others] = [release, ...later].flatMap(pathsAt);
    // The calls whose failure is ignored only save time.
    const ignore = (): void => undefined;
    this.control.call('previewPrograms', [apiServer, join(etcd.programs, 'etcd')]).catch(ignore);
    await this.control.call('boot', etcd);
    await this.startMembers([first], build);
    this.control.call('previewPrograms', others).catch(ignore);
    for (const name of CONTROLLERS)
      await this.control.call('runAhead', name, this.specOf(name, build), first).catch(ignore);
    await Promise.all([this.awaitStart('etcd'), this.awaitStarts([first], build)]);
  }

  async awaitStart(name: string): Promise<void> {
    for (let round = 1; ; round++) {
      const status = await this.control.call('awaitStart', name);
      if (status.state === 'ready') return;
      if (status.state !== 'starting') throw await crashFailure(status, this.control.folder);
      const finding = await componentFinding(status, round > USUAL_START_ROUNDS ? this.control.folder : undefined);
      this.step.waiting(finding.message, [finding]);
    }
  }

  async runNode(name: string, release: string, images?: string): Promise<void> {
    const { nodes, kubeletFlags } = this.options;
    const programs = this.programsOf(releaseNeed(release, nodes));
    this.step.waiting(`starting ${name} at ${release}`);
    await this.control.call('runNode', { name, release, programs, commonFlags: this.gateFlags, kubeletFlags, images });
    await this.awaitNodeComponents(name);
    this.step.sawVersion(name, release);
  }

  /** Those of one node, or of all. */
  async awaitNodeComponents(node?: string): Promise<void> {
    for (const { name } of await this.control.call('reportNodes'))
      if (!node || belongsTo(node, name)) await this.awaitStart(name);
  }

  /** Waits until the API says what real kubelets have made of their pods since they started. */
  async awaitKubelets(): Promise<void> {
    const giveUpAt = Date.now() + KUBELET_PATIENCE_MS;
    const problems = async (): Promise<string[]> => {
      const backlog = await this.control.call('nodeBacklog');
      if (backlog.length === 0 || Date.now() < giveUpAt) return backlog;
      this.step.log(`going on, though after ${formatDuration(KUBELET_PATIENCE_MS)} ${summarize(backlog)}`, 'warning');
      return [];
    };
    await poll(this.step, problems, 300);
  }

  programsOf(need: Need): string {
    const folder = this.store.find(need);
    if (!folder) throw new Error(`the programs of ${need.release ?? 'etcd'} are no longer where they were`);
    return folder;
  }

  private async startMembers(names: readonly string[], build: Build): Promise<void> {
    this.step.waiting(`starting ${names.join(', ')} at ${build.release}`);
    await Promise.all(names.map((name) => this.control.call('runMember', name, this.specOf(name, build))));
  }

  private async awaitStarts(names: readonly string[], { release, emulates }: Build): Promise<void> {
    for (const name of names) {
      await this.awaitStart(name);
      this.step.sawVersion(name, release);
      this.step.log(`${name} is ready at ${release}${emulates ? `, emulating ${emulates}` : ''}`);
    }
  }

  private specOf(name: string, { release, emulates }: Build): MemberSpec {
    const flags = [...this.gateFlags, ...(emulates ? [`--emulated-version=${emulates}`] : []), ...this.flagsOf(name)];
    return { release, programs: this.programsOf(releaseNeed(release)), flags };
  }

  private get gateFlags(): string[] {
    const { featureGates } = this.options;
    return featureGates ? [`--feature-gates=${featureGates.replace(/\s/g, '')}`] : [];
  }

  private flagsOf(name: string): string[] {
    const { apiserverFlags, controllerManagerFlags, schedulerFlags } = this.options;
    return (
      (isApiServer(name) ? apiserverFlags : name === 'kube-scheduler' ? schedulerFlags : controllerManagerFlags) ?? []
    );
  }
}
