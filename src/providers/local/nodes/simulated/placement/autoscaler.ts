import { SECOND } from '../../../../../base/duration.js';
import type { NodeShape } from '../../../../../cluster/simulation.js';
import { wantsNoNode } from '../../../../../kube/controllers.js';
import { DAEMON_SETS, NODES, type Pod, PODS } from '../../../../../kube/resources.js';
import { conditionOf, controllerOf, isFinished, podName } from '../../../../../kube/status.js';
import { CLAIMS, PERSISTENT_VOLUMES } from '../../../../../kube/storage.js';
import { Chore } from '../chore.js';
import type { SimulatedKubelets } from '../kubelets.js';
import { report, type View } from '../view.js';
import { hostOf } from './design.js';
import { type Applicant, applicant, type Host } from './fit.js';
import { remedyFor } from './plan.js';

const MOST_ADDED_NODES = 30;

// The scheduler's longest pause between two tries is ten seconds.
const PATIENCE_MS = 20 * SECOND;

interface Waiting {
  id: string;
  name: string;
  who: Applicant;
  isDaemon?: boolean;
}

/** Adds the nodes that pods and DaemonSets lack, as a cluster with every kind of node pool would. */
export class Autoscaler {
  readonly notes = new Set<string>();
  private readonly chore = new Chore(() => this.pass());
  private readonly mirrors;
  /** Since when each has had a place to go to, or null if it can have none. */
  private placed = new Map<string, number | null>();
  private added = 0;

  constructor(
    view: View,
    private readonly kubelets: SimulatedKubelets,
  ) {
    const wakes = { onUpdate: this.chore.wake };
    this.mirrors = {
      pods: view.watch(PODS, wakes),
      nodes: view.watch(NODES, wakes),
      daemonSets: view.watch(DAEMON_SETS, wakes),
      claims: view.watch(CLAIMS),
      volumes: view.watch(PERSISTENT_VOLUMES),
    };
  }

  /** What is about to get a node. */
  backlog(): string[] {
    return this.waiting().flatMap(({ id, name }) => {
      const since = this.placed.get(id);
      return since === null || Date.now() - (since ?? Date.now()) > PATIENCE_MS ? [] : `${name} waits for a node`;
    });
  }

  private async pass(): Promise<boolean> {
    const waiting = this.waiting();
    if (waiting.length && Object.values(this.mirrors).some(({ stale }) => stale)) return true;
    const hosts = waiting.length ? this.hosts() : [];
    const placed: typeof this.placed = new Map();
    let failed = false;
    for (const { id, name, who, isDaemon } of waiting) {
      // A DaemonSet needs a node of its kind, whether or not that is cordoned or full just now.
      const among = isDaemon ? this.hosts().map(({ node }) => uncordoned(node)) : hosts;
      const helped = await this.help(name, who, among).catch(
        (error: unknown) => (report(error), (failed = true), false),
      );
      placed.set(id, helped ? (this.placed.get(id) ?? Date.now()) : null);
    }
    this.placed = placed;
    return failed;
  }

  private async help(name: string, who: Applicant, hosts: Host[]): Promise<boolean> {
    let index = this.added;
    while (this.kubelets.has(`added-${index}`)) index++;
    const remedy = remedyFor(who, hosts, `added-${index}`);
    if (remedy.kind === 'label' && this.kubelets.has(remedy.node)) {
      await this.kubelets.label(remedy.node, remedy.labels);
      this.notes.add(`Node ${remedy.node} was given ${pairs(remedy.labels).join(', ')} for ${name}.`);
      return true;
    }
    if (remedy.kind !== 'add') return remedy.kind === 'wait';
    if (this.added >= MOST_ADDED_NODES) {
      hosts.pop();
      this.notes.add(`Some pods got no node, as ${MOST_ADDED_NODES} simulated nodes are added at most.`);
      return false;
    }
    await this.kubelets.shape(remedy.shape);
    this.added++;
    this.notes.add(`The simulated node ${describe(remedy.shape)} was added for ${name}.`);
    return true;
  }

  private waiting(): Waiting[] {
    const pods = this.mirrors.pods.items().filter(lacksNode);
    const daemonSets = this.mirrors.daemonSets.items().flatMap(({ metadata, spec, status }) => {
      if (status?.numberReady || metadata.deletionTimestamp || wantsNoNode(spec?.template.spec)) return [];
      const { name, namespace, uid, generation } = metadata;
      const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { name, namespace }, spec: spec?.template.spec };
      return {
        id: `${uid}/${generation}`,
        name: `DaemonSet ${namespace}/${name}`,
        who: applicant(pod),
        isDaemon: true,
      };
    });
    return [
      ...pods.map((pod) => ({ id: pod.metadata.uid ?? '', name: `pod ${podName(pod)}`, who: this.withVolumes(pod) })),
      ...daemonSets,
    ];
  }

  private withVolumes(pod: Pod): Applicant {
    const terms = (pod.spec?.volumes ?? []).flatMap(({ persistentVolumeClaim }) => {
      if (!persistentVolumeClaim) return [];
      const claim = this.mirrors.claims
        .items()
        .find(
          ({ metadata: { name, namespace } }) =>
            name === persistentVolumeClaim.claimName && namespace === pod.metadata.namespace,
        );
      const volume = this.mirrors.volumes.items().find(({ metadata }) => metadata.name === claim?.spec?.volumeName);
      const required = volume?.spec?.nodeAffinity?.required;
      return required ? [required.nodeSelectorTerms] : [];
    });
    return applicant(pod, terms);
  }

  private hosts(): Host[] {
    const hosts = new Map(this.mirrors.nodes.items().map((node) => [node.metadata.name, { node, pods: [] as Pod[] }]));
    // The copy of the nodes may not yet show one that was added a moment ago.
    for (const shape of this.kubelets.shapesSince(Date.now() - PATIENCE_MS))
      if (!hosts.get(shape.name)?.node.status?.allocatable) hosts.set(shape.name, hostOf(shape));
    for (const pod of this.mirrors.pods.items())
      if (!isFinished(pod) && !pod.metadata.deletionTimestamp) hosts.get(pod.spec?.nodeName ?? '')?.pods.push(pod);
    return [...hosts.values()];
  }
}

function lacksNode(pod: Pod): boolean {
  if (
    wantsNoNode(pod.spec) ||
    pod.spec?.nodeName ||
    pod.metadata.deletionTimestamp ||
    controllerOf(pod)?.kind === 'DaemonSet'
  )
    return false;
  const scheduled = conditionOf(pod, 'PodScheduled');
  // No node makes up for a claim that does not exist.
  return scheduled?.reason === 'Unschedulable' && !scheduled.message?.includes('" not found');
}

function uncordoned(node: Host['node']): Host {
  return { node: { ...node, spec: { ...node.spec, unschedulable: false } }, pods: [] };
}

function pairs(values: Record<string, string> = {}): string[] {
  return Object.entries(values).map(([key, value]) => `${key}=${value}`);
}

function describe({ name, labels, capacity }: NodeShape): string {
  const traits = [...pairs(labels), ...pairs(capacity)];
  return traits.length ? `${name} (${traits.join(', ')})` : name;
}
