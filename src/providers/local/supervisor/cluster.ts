import { EventEmitter, once } from 'node:events';
import { flagsOf } from './ownFlags.js';
import { sleep } from '../../../base/time.js';
import { Kube } from '../../../kube/client.js';
import type { OperatorProgram } from '../../../cluster/operatorPrograms.js';
import type { NodeShape } from '../../../cluster/simulation.js';
import type { Named } from '../../../kube/types.js';
import type { ClusterFolder, ClusterRecord } from '../folder.js';
import type { NodeDriver, NodeSpec } from '../nodes/driver.js';
import { RealNodes } from '../nodes/real/realNodes.js';
import { Simulation } from '../nodes/simulated/simulation.js';
import { sweep } from '../sweep.js';
import { Balancer } from './balancer.js';
import type { Component, ComponentStatus } from './component.js';
import { ControlPlane } from './controlPlane.js';
import { Etcd, type EtcdBuild, type EtcdVersions } from './etcd.js';
import { CONTROLLER_FLAGS, type Flags } from './flags.js';
import type { Keys } from './keys.js';
import type { MemberReport, MemberSpec } from './members.js';
import { createPki, writeKubeconfig } from './pki.js';
import { reservePort } from './ports.js';

export interface ClusterLayout {
  endpoint: string;
  /** Control-plane members and nodes, by name, with the release that each was last started on. */
  members: Record<string, string>;
  nodes: Record<string, string>;
}

const LONG_POLL_MS = 1000;

/** A running cluster, inside its supervisor. Commands call these methods through the control port; the order is theirs. */
export class Cluster {
  private readonly balancer = new Balancer(({ message }) =>
    this.onCrash({
      name: 'the endpoint',
      release: '',
      state: 'crashed',
      detail: `could not listen: ${message}`,
      logs: [],
      scaffolding: true,
    }),
  );
  private readonly controlPlane: ControlPlane;
  private readonly nodeReleases = new Map<string, string>();
  private readonly crashes = new EventEmitter().setMaxListeners(0);
  private readonly onCrash = (status: ComponentStatus): void => void this.crashes.emit('crash', status);
  private endpoint = '';
  private etcd?: Etcd;
  private nodes?: NodeDriver;
  private innerEndpoint = '';
  private destroyed?: Promise<void>;

  constructor(
    private readonly folder: ClusterFolder,
    private record: ClusterRecord,
    private readonly rsaKeys: Keys,
  ) {
    this.controlPlane = new ControlPlane(folder, this.balancer, this.onCrash);
  }

  /** Makes the keys and the endpoint, and starts etcd. */
  async boot(etcd: EtcdBuild): Promise<void> {
    if (this.etcd) return;
    const { folder, record } = this;
    const authority = await createPki(folder, this.rsaKeys);
    this.endpoint = await this.balancer.open({ patient: false });
    this.innerEndpoint = await this.balancer.open({ patient: true });
    writeKubeconfig(folder, folder.kubeconfig, 'admin', this.endpoint, `kubecnfm-${record.id}`);
    for (const name of Object.keys(CONTROLLER_FLAGS))
      writeKubeconfig(folder, folder.file('pki', `${name}.kubeconfig`), name, this.innerEndpoint, name);
    if (record.options.nodes === 'real') {
      const nodes = new RealNodes({
        folder,
        kube: this.innerClient(),
        authority,
        balancer: this.balancer,
        onCrash: this.onCrash,
      });
      [this.nodes, this.controlPlane.nodeAccess] = [nodes, nodes.apiServerFlags()];
    } else {
      const clusterRelease = (): string => this.record.release;
      const nodes = await Simulation.create({
        folder,
        kube: this.innerClient(),
        releases: this.nodeReleases,
        clusterRelease,
      });
      [this.nodes, this.controlPlane.nodeAccess] = [nodes, await nodes.standIns.listen()];
    }
    const setup = {
      flags: record.options.etcdFlags ?? [],
      port: await reservePort(),
      peerPort: await reservePort(),
    };
    this.etcd = new Etcd(folder, setup, etcd, this.onCrash);
    await this.runEtcd(etcd, {});
  }

  /** Starts `kube-apiserver-N`, `kube-controller-manager` or `kube-scheduler`, in place of whatever ran under that name. */
  runMember(name: string, spec: MemberSpec): Promise<void> {
    return this.controlPlane.run(name, spec);
  }

  runAhead(name: string, spec: MemberSpec, apiServer: string): void {
    this.controlPlane.runAhead(name, spec, apiServer);
  }

  /** Asks programs for their flags one after the other, so that their starts need not wait for that. */
  async previewPrograms(programs: readonly string[]): Promise<void> {
    for (const program of programs) await flagsOf(program);
  }

  /** Answers as soon as the component is no longer starting, and otherwise after a second. */
  async awaitStart(name: string): Promise<ComponentStatus> {
    const component =
      name === 'etcd'
        ? this.etcd?.component
        : (this.controlPlane.members.get(name)?.component ?? this.nodeComponent(name));
    if (!component) throw new Error(`${name} was never started`);
    await Promise.race([component.started, sleep(LONG_POLL_MS)]);
    return component.status();
  }

  async runNode(spec: NodeSpec): Promise<void> {
    this.nodeReleases.set(spec.name, spec.release);
    await this.nodes?.run(spec);
  }

  async shapeNodes(shapes: readonly NodeShape[]): Promise<void> {
    await this.requireSimulation().shape(shapes);
  }

  isolate(): void {
    this.requireSimulation().standIns.isolate();
  }

  simulationNotes(): string[] {
    return this.requireSimulation().notes();
  }

  bookProgram(id: string, program: OperatorProgram, runEnded?: AbortSignal): Promise<ComponentStatus | undefined> {
    return this.requireSimulation().standIns.operators.book(id, program, runEnded ?? AbortSignal.abort());
  }

  isProgramBooked(id: string): boolean {
    return this.requireSimulation().standIns.operators.isBooked(id);
  }

  confirmProgram(id: string): Promise<ComponentStatus> {
    return this.requireSimulation().standIns.operators.confirm(id);
  }

  dismissProgram(program: OperatorProgram): void {
    this.requireSimulation().standIns.operators.dismiss(program);
  }

  isServedByProgram(service: Named): boolean {
    return this.requireSimulation().standIns.leadsToProgram(service);
  }

  async resyncNodes(): Promise<void> {
    await this.nodes?.resync();
  }

  async runEtcd(build: EtcdBuild, flags: Flags): Promise<void> {
    await this.requireEtcd().run(build, flags);
    this.amend({ etcd: build.release });
  }

  etcdVersions(): Promise<EtcdVersions> {
    return this.requireEtcd().versions();
  }

  enableEtcdDowngrade(minor: string): Promise<string | undefined> {
    return this.requireEtcd().enableDowngrade(minor);
  }

  isEtcdDowngrading(): Promise<boolean> {
    return this.requireEtcd().isDowngrading();
  }

  async snapshot(file: string): Promise<void> {
    await this.requireEtcd().snapshot(file);
  }

  /** Stops the whole control plane and puts etcd's data back. Only etcd is started again, on this build if one is given. */
  async restore(file: string, build?: EtcdBuild | null): Promise<boolean> {
    for (const apiServers of [false, true]) {
      const members = [...this.controlPlane.members.values()].filter((member) => member.isApiServer === apiServers);
      await Promise.all(members.flatMap((member) => member.component?.stop() ?? []));
    }
    const bumped = await this.requireEtcd().restore(file, build ?? undefined);
    if (build) this.amend({ etcd: build.release });
    return bumped;
  }

  layout(): ClusterLayout {
    const members = [...this.controlPlane.members].map(
      ([name, member]) => [name, member.component?.launch.release ?? ''] as const,
    );
    return {
      endpoint: this.endpoint,
      members: Object.fromEntries(members),
      nodes: Object.fromEntries(this.nodeReleases),
    };
  }

  /** Asks every component for its health and version. */
  async report(): Promise<MemberReport[]> {
    const reports = await Promise.all(
      [this.requireEtcd(), ...this.controlPlane.members.values()].map((part) => part.report()),
    );
    return reports.flatMap((report) => report ?? []);
  }

  reportNodes(): ComponentStatus[] {
    return this.nodes?.components?.().map((component) => component.status()) ?? [];
  }

  async proxyVersions(): Promise<Record<string, string>> {
    return (await this.nodes?.proxyVersions?.()) ?? {};
  }

  async nodeBacklog(): Promise<string[]> {
    return (await this.nodes?.backlog?.()) ?? [];
  }

  /** Answers when a component next ends without being asked to. */
  async nextCrash(): Promise<ComponentStatus> {
    return ((await once(this.crashes, 'crash')) as [ComponentStatus])[0];
  }

  amend(changes: Partial<Pick<ClusterRecord, 'release' | 'etcd' | 'keep' | 'attached' | 'options'>>): void {
    this.record = { ...this.record, ...changes };
    this.folder.write(this.record);
  }

  /** The run that created the cluster has ended, one way or another. Resolves with whether the cluster lives on. */
  async detach(): Promise<boolean> {
    if (this.record.keep === 'never' || this.destroyed) await this.destroy();
    else this.amend({ attached: false });
    return !this.destroyed;
  }

  destroy(): Promise<void> {
    return (this.destroyed ??= this.tearDown());
  }

  // The data is about to go, so there is nothing to shut down gracefully for.
  private async tearDown(): Promise<void> {
    const components = [this.etcd, ...this.controlPlane.members.values()].flatMap(
      (holder): Component | [] => holder?.component ?? [],
    );
    await Promise.all([this.nodes?.destroy(), ...components.map((component) => component.stop('SIGKILL'))]);
    await sweep(this.folder);
  }

  private nodeComponent(name: string): Component | undefined {
    return this.nodes?.components?.().find(({ launch }) => launch.name === name);
  }

  private innerClient(): Kube {
    return Kube.connect(this.folder.connection(this.innerEndpoint));
  }

  private requireSimulation(): Simulation {
    if (!(this.nodes instanceof Simulation)) throw new Error('the nodes of this cluster are not simulated');
    return this.nodes;
  }

  private requireEtcd(): Etcd {
    if (!this.etcd) throw new Error('the cluster was never started');
    return this.etcd;
  }
}
