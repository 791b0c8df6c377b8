import { readFileSync } from 'node:fs';
import { InputError } from '../../base/errors.js';
import type { Step } from '../../executor/step.js';
import { abortable, newController } from '../../base/time.js';
import { shellWord } from '../../base/quote.js';
import type { Observed } from '../../journal/events.js';
import { Kube } from '../../kube/client.js';
import { mapConcurrently } from '../../kube/concurrently.js';
import { SERVICE_ACCOUNTS } from '../../kube/resources.js';
import { one, until } from '../../kube/until.js';
import type { Release } from '../../releases/release.js';
import {
  API_SERVERS,
  BUILT_IN_IMAGE,
  DATASTORE_RESTARTS,
  DATASTORE_RESTORE,
  offer,
  type Offer,
  PARTIAL_UPDATE,
} from '../../cluster/capability.js';
import type {
  Change,
  CreateRequest,
  FoundCluster,
  Intent,
  Provider,
  ProviderContext,
  Target,
} from '../../cluster/provider.js';
import { UPSTREAM_RELEASES } from '../../cluster/kubernetesReleases.js';
import { RESOLVED_SETTINGS } from '../../cluster/resolvedSettings.js';
import { AUDIT_LOG } from '../../cluster/auditLog.js';
import { readAudit } from './audit.js';
import { SimulationOffers } from './nodes/simulated/offers.js';
import { canonicalChange, Changes } from './changes.js';
import { Control } from './control.js';
import { crashFailure } from './crash.js';
import { etcdBuild } from './etcd/move.js';
import { ETCD_RESTARTS, EtcdRoute } from './etcd/route.js';
import { ClusterFolder } from './folder.js';
import { BUSYBOX_IMAGE } from './nodes/image.js';
import { checkNodes, nodeNotes, nodeOffers } from './nodes/kinds.js';
import { Tunnel } from './tunnel.js';
import { awaitMembers, awaitNodes, awaitTarget, countApiServers, requireLiveNodes } from './observe.js';
import { apiServerName, CONTROLLERS, isApiServer, Operator, releaseNeed } from './operator.js';
import { type ClusterOptions, clusterOptions } from './options.js';
import { type Need, ProgramStore } from './programs/store.js';
import { canonical, knownReleases, refuseTooOld, unlistedRelease } from './releases.js';
import { awaitRemoval, destroy } from './removal.js';
import type { LocalSettings } from './settings.js';
import { SupervisorProcess } from './supervisorProcess.js';
import { deadlines } from './deadlines.js';
import * as lifecycle from '../../cluster/lifecycle.js';
import { beginScaling, noWorkers } from '../../cluster/preconditions.js';

const DEFAULT_WORKERS = 2;

export class LocalProvider implements Provider {
  readonly offers: Offer[];

  private readonly folder: ClusterFolder;
  private readonly options: ClusterOptions;
  private readonly store: ProgramStore;
  private readonly etcd: EtcdRoute;
  private readonly changes: Changes;
  private readonly tunnel: Tunnel;
  private readonly simulation: SimulationOffers;
  private readonly supervisor: SupervisorProcess;
  private readonly watching = newController();
  private watched = false;
  private plannedReleases: string[] = [];
  private client?: Kube;

  constructor(private readonly context: ProviderContext<LocalSettings>) {
    const { settings, clusterId } = context;
    this.folder = ClusterFolder.of(settings, clusterId);
    this.options = clusterOptions(settings, this.folder.read()?.options);
    this.store = new ProgramStore({ ...settings, ...this.options });
    this.etcd = new EtcdRoute(context, this.store, this.folder);
    this.changes = new Changes(context, this.options, this.folder, this.etcd);
    this.supervisor = new SupervisorProcess(this.folder);
    this.tunnel = new Tunnel(this.folder);
    this.simulation = new SimulationOffers(this.folder, this.options, {
      connect: (step) => this.connect(step),
      note: context.note,
      fail: context.fail,
    });
    this.offers = [
      offer(lifecycle.CREATE, this.create.bind(this)),
      offer(lifecycle.NODE_POOLS, this.createNodePool.bind(this)),
      offer(lifecycle.UPDATE, this.update.bind(this)),
      offer(lifecycle.ROLLBACK, this.rollback.bind(this)),
      offer(lifecycle.SCALE_CONTROL_PLANE, this.scaleControlPlane.bind(this)),
      offer(lifecycle.DELETE, this.delete.bind(this)),
      offer(lifecycle.AWAIT_DELETED, this.awaitDeleted.bind(this)),
      offer(lifecycle.AWAIT_MASTERS, this.awaitMasters.bind(this)),
      offer(lifecycle.AWAIT_WORKERS, this.awaitWorkers.bind(this)),
      offer(lifecycle.KEEP, this.keep.bind(this)),
      offer(lifecycle.RENEW_LEASE, this.renewLease.bind(this)),
      offer(lifecycle.UNLISTED_RELEASES, this.unlistedRelease.bind(this)),
      offer(lifecycle.DIAGNOSTICS, this.diagnostics.bind(this)),
      offer(lifecycle.DEADLINES, deadlines(this.options)),
      offer(UPSTREAM_RELEASES, true),
      offer(RESOLVED_SETTINGS, () => this.etcd.resolved),
      offer(PARTIAL_UPDATE, true),
      offer(API_SERVERS, () => countApiServers(new Control(this.folder))),
      offer(BUILT_IN_IMAGE, BUSYBOX_IMAGE),
      offer(DATASTORE_RESTARTS, () => context.facts.get(ETCD_RESTARTS)),
      offer(DATASTORE_RESTORE, () => this.changes.lastRestore),
      offer(AUDIT_LOG, (since) => readAudit(this.folder, since)),
      ...nodeOffers(this.options, this.tunnel),
      ...this.simulation.offers(),
    ];
  }

  get notes(): string[] {
    return [...nodeNotes(this.options), ...this.etcd.notes];
  }

  releases(): Promise<Release[]> {
    return knownReleases(this.store);
  }

  private unlistedRelease(name: string, listed: readonly Release[]): Promise<Release> {
    return unlistedRelease(this.store, name, listed);
  }

  warmUp(): void {
    this.supervisor.start();
  }

  async check(intent: Intent): Promise<void> {
    const { settings } = this.context;
    for (const release of releasesOf(intent)) refuseTooOld(release);
    await checkNodes(settings, this.options, this.folder, intent);
    this.changes.check(intent.changes);
    await this.etcd.plan(intent, this.changes.mode);
    for (const need of this.needsOf(intent)) await this.store.check(need);
  }

  prepare(intent: Intent, { signal, log }: Pick<Step, 'signal' | 'log'>): Promise<void> {
    this.plannedReleases = releasesOf(intent).map(({ version }) => version);
    return this.store.fetchMissing(this.needsOf(intent), { signal, progress: log });
  }

  find(): Promise<FoundCluster | undefined> {
    const { runId, release } = this.folder.read() ?? {};
    return Promise.resolve(runId === undefined ? undefined : { runId, release });
  }

  async connect(step: Step): Promise<Kube> {
    this.client ??= Kube.connect(this.folder.connection((await this.control(step).call('layout')).endpoint));
    return this.client.within(step.signal);
  }

  kubeconfig(): Promise<string> {
    return Promise.resolve(readFileSync(this.folder.kubeconfig, 'utf8'));
  }

  private async create(step: Step, request: CreateRequest): Promise<void> {
    const { clusterId: id, runId, lease, settings } = this.context;
    const release = canonical(request.release).version;
    const record = {
      schemaVersion: 1,
      id,
      runId,
      createdAt: new Date().toISOString(),
      release,
      keep: lease.keep,
      attached: true,
      options: this.options,
      simulatesPlatform: true,
    } as const;
    // A resumed run finds its own supervisor still running.
    if (this.folder.read()?.runId !== runId) this.supervisor.claim(record);
    await abortable(this.supervisor.claimed, step.signal);
    const operator = this.operator(step);
    await operator.boot(etcdBuild(operator, this.etcd.start), release, this.plannedReleases);
    // The first API server has made the cluster's built-in objects, over which several would race.
    const others = Array.from({ length: (settings.controlPlanes ?? 1) - 1 }, (_, index) => apiServerName(index + 1));
    await operator.runMembers([...others, ...CONTROLLERS], { release });
    // No pod can be created before it exists.
    const account = one(SERVICE_ACCOUNTS, { namespace: 'default', name: 'default' });
    await until(await this.connect(step), step, { account }, (seen) =>
      seen.account.length ? [] : ['the default ServiceAccount is missing'],
    );
  }

  private async createNodePool(step: Step, release: Release): Promise<void> {
    const operator = this.operator(step);
    const names = Array.from(
      { length: this.context.settings.workers ?? DEFAULT_WORKERS },
      (_, index) => `worker-${index}`,
    );
    const { nodes } = await operator.control.call('layout');
    const other = Object.entries(nodes).find(([, running]) => running !== canonical(release).version);
    if (other) throw new InputError(`a local cluster has one node pool, and ${other[0]} is at ${other[1]} already`);
    await operator.control.call('amend', { options: this.options });
    await mapConcurrently(names, (name) => operator.runNode(name, canonical(release).version, this.options.images));
  }

  private async scaleControlPlane(step: Step, members: number): Promise<void> {
    const operator = this.operator(step);
    const running = (await operator.control.call('layout')).members;
    const names = Array.from({ length: members }, (_, index) => apiServerName(index));
    beginScaling(this.context, step, { now: names.filter((name) => running[name]).length, wanted: members });
    const build = { release: running[apiServerName(0)] ?? '', emulates: this.changes.emulated };
    for (const name of names) await (running[name] ? operator.awaitStart(name) : operator.runMembers([name], build));
  }

  private async update(step: Step, change: Change): Promise<void> {
    await this.changes.update(this.operator(step), await this.connect(step), change);
  }

  private async rollback(step: Step, change: Change): Promise<void> {
    await this.changes.rollback(this.operator(step), await this.connect(step), change);
  }

  async awaitRelease(step: Step, { release, change }: Target): Promise<Observed> {
    const target = { release: canonical(release), change: change && canonicalChange(change), etcd: this.etcd.expected };
    const observed = await awaitTarget(this.control(step), await this.connect(step), step, target, this.changes.mode);
    for (const [name, version] of Object.entries(observed.components as Record<string, string>))
      step.sawVersion(name, version);
    await this.simulation.takeNotes();
    return observed;
  }

  private async awaitMasters(step: Step): Promise<string[]> {
    return (await awaitMembers(this.control(step), step)).map(({ name }) => name).filter(isApiServer);
  }

  private async awaitWorkers(step: Step): Promise<string[]> {
    const names = Object.keys((await this.control(step).call('layout')).nodes);
    if (names.length === 0) throw noWorkers();
    await requireLiveNodes(this.control(step));
    await awaitNodes(await this.connect(step), step, names);
    return names;
  }

  private async delete(step: Step): Promise<void> {
    this.watching.abort();
    this.simulation.close();
    const hasClaimed = await this.supervisor.dismiss();
    if (hasClaimed && this.folder.read()?.runId !== this.context.runId) return;
    await this.simulation.takeNotes();
    await destroy(this.folder, step.signal);
  }

  private awaitDeleted(step: Step): Promise<void> {
    return awaitRemoval(this.folder, step);
  }

  private async keep(): Promise<string> {
    await this.simulation.takeNotes();
    await new Control(this.folder).call('amend', { keep: 'always', attached: false });
    return `Its kubeconfig is ${shellWord(this.folder.kubeconfig)}`;
  }

  private renewLease(): Promise<void> {
    return new Control(this.folder).call('amend', { keep: this.context.lease.keep });
  }

  private diagnostics(): Promise<Record<string, string>> {
    return Promise.resolve(this.folder.logs());
  }

  async close(): Promise<void> {
    this.watching.abort();
    this.client?.close();
    this.tunnel.close();
    this.simulation.close();
    await this.supervisor.letGo();
  }

  private needsOf(intent: Intent): Need[] {
    const versions = new Set(releasesOf(intent).map(({ version }) => version));
    return [...this.etcd.needs, ...[...versions].map((release) => releaseNeed(release, this.options.nodes))];
  }

  private control(step: Step): Control {
    if (!this.watched && this.folder.read()) {
      this.watched = true;
      const { signal } = this.watching;
      const fail = (fault: Error): void => (signal.aborted ? undefined : this.context.fail(fault));
      new Control(this.folder, signal)
        .call('nextCrash')
        .then((status) => {
          // The way back is watched anew.
          this.watched = false;
          return crashFailure(status, this.folder);
        })
        .then(fail, fail);
    }
    return new Control(this.folder, step.signal);
  }

  private operator(step: Step): Operator {
    return new Operator(this.control(step), step, this.store, this.options);
  }
}

function releasesOf({ creates, changes }: Intent): Release[] {
  return [creates ?? [], ...changes.map(({ from, to }) => [from, to])].flat().map(canonical);
}
