import { SECOND } from '../base/duration.js';
import { atMost } from '../base/time.js';
import type { Kube } from '../kube/client.js';
import { wantsNoNode } from '../kube/controllers.js';
import { type Pod, PODS } from '../kube/resources.js';
import { conditionOf, podName } from '../kube/status.js';
import { CLAIMS } from '../kube/storage.js';
import { until, type Waiting } from '../kube/until.js';

// Three rounds of a volume binder with its default period. It drops a claim whose write meets a conflict until the next.
const PATIENCE_MS = 45 * SECOND;

/** Waits for the new pods that lack only the binding of their claims. Resolves with whether there were any. */
export async function awaitClaims(kube: Kube, step: Waiting, pods: readonly Pod[]): Promise<boolean> {
  const awaited = await awaitingClaims(kube, pods);
  if (awaited.length === 0) return false;
  const uids = new Set(awaited.map(({ metadata }) => metadata.uid));
  const problems = (all: Pod[]): string[] =>
    all
      .filter((pod) => uids.has(pod.metadata.uid) && isTurnedAway(pod))
      .map((pod) => `pod ${podName(pod)} waits for its claims to be bound`);
  await atMost(Math.min(...awaited.map(patienceLeft), PATIENCE_MS), step.signal, (signal) =>
    until(kube, { signal, waiting: (why) => step.waiting(why) }, { pods: { resource: PODS } }, (seen) =>
      problems(seen.pods),
    ),
  );
  return true;
}

async function awaitingClaims(kube: Kube, pods: readonly Pod[]): Promise<Pod[]> {
  const waiting = pods.filter((pod) => isTurnedAway(pod) && patienceLeft(pod) > 0 && !wantsNoNode(pod.spec));
  if (waiting.length === 0) return [];
  const claims = new Set((await kube.list(CLAIMS)).map(({ metadata }) => `${metadata.namespace}/${metadata.name}`));
  // The scheduler may miss a claim that is a moment old, but one that was never made will not come.
  const hasItsClaims = ({ metadata, spec }: Pod): boolean =>
    (spec?.volumes ?? []).every(
      ({ persistentVolumeClaim: claim }) => !claim || claims.has(`${metadata.namespace}/${claim.claimName}`),
    );
  return waiting.filter(hasItsClaims);
}

function isTurnedAway(pod: Pod): boolean {
  return /unbound immediate|persistentvolume(claim)? ".*" not found/.test(
    conditionOf(pod, 'PodScheduled')?.message ?? '',
  );
}

function patienceLeft({ metadata }: Pod): number {
  return Date.parse(metadata.creationTimestamp ?? '') + PATIENCE_MS - Date.now();
}
