import type { NewFinding } from '../../journal/events.js';
import type { Node, Pod } from '../../kube/resources.js';
import { refOf } from '../../kube/types.js';
import { beganCordon, succeeded } from './history.js';
import type { Entries } from './ledger.js';
import { cordons, isApplying, isDone, type Plan } from './plan.js';
import { placeOf, startedContainers } from './recorder.js';
import type { Rollout } from './watch.js';

export function cordonFinding(node: Node, severity: NewFinding['severity'], why: string): NewFinding {
  return { kind: 'node-cordoned', severity, object: refOf(node), message: `${node.metadata.name} ${why}` };
}

/** By Plan: the nodes that a Job was seen to cordon, unless the controller has since finished with them. */
export function openCordons({ history, plans, nodes }: Rollout): Entries['cordoned'] {
  const open = history.jobs.filter((job) => {
    const plan = plans.find(({ metadata }) => metadata.name === job.plan);
    const node = nodes.find(({ metadata }) => metadata.name === job.node);
    // A label that the prepare step has set lifts no cordon.
    const finished = plan && node && isDone(plan, node) && succeeded(job) && !node.spec?.unschedulable;
    return beganCordon(job) && !finished;
  });
  return Object.fromEntries(
    history.plans.map((plan) => [plan, open.filter((job) => job.plan === plan).map(({ node }) => node)]),
  );
}

/** Cordoned nodes that no Job of these Plans has reached. */
export function foreignCordons({ history, plans, nodes, jobs }: Rollout): string[] {
  const reached = (node: Node): boolean =>
    plans.some((plan) => isApplying(plan, node)) ||
    [...history.jobs, ...jobs.map(placeOf)].some((job) => job.node === node.metadata.name);
  return nodes.filter((node) => node.spec?.unschedulable && !reached(node)).map(({ metadata }) => metadata.name);
}

/** The nodes that these Plans have cordoned, from the ledger and from what a run that died could not write there. */
export function ownCordons(entries: Entries, plans: readonly Plan[], pods: readonly Pod[], nodes: Node[]): string[] {
  const cordonedBy = (name: string, node: Node): boolean => {
    const plan = plans.find(({ metadata }) => metadata.name === name);
    const own = pods.filter((pod) => placeOf(pod).plan === name && placeOf(pod).node === node.metadata.name);
    const recorded = entries.cordoned[name]?.includes(node.metadata.name) ?? false;
    if (plan && isDone(plan, node) && own.some((pod) => pod.status?.phase === 'Succeeded')) return false;
    if (recorded || own.flatMap(startedContainers).some((container) => /^(drain|cordon)$/.test(container))) return true;
    // A Job that failed goes with its pods after a while, and its node stays in `applying`.
    return own.length === 0 && plan !== undefined && cordons(plan) && isApplying(plan, node);
  };
  return nodes
    .filter((node) => !entries.cordonedByOthers.includes(node.metadata.name))
    .filter((node) => entries.plans.some((name) => cordonedBy(name, node)))
    .map(({ metadata }) => metadata.name);
}
