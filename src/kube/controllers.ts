import { randomBytes } from 'node:crypto';
import type { Kube } from './client.js';
import { DAEMON_SETS, DEPLOYMENTS, type Pod, REPLICA_SETS, STATEFUL_SETS } from './resources.js';
import type { KubeObject, Resource } from './types.js';
import { following, one, type Waiting } from './until.js';

/** Marks the harness's own bookkeeping, which is no part of the cluster's state. */
export const INTERNAL_LABEL = 'kubecnfm.io/internal';

/** A node selector that nothing matches, and for which no simulated node is added. */
export const NO_NODE = { [INTERNAL_LABEL]: 'no-node-has-this' };

export function wantsNoNode(spec: Pod['spec']): boolean {
  return spec?.nodeSelector?.[INTERNAL_LABEL] !== undefined;
}

type Workload = KubeObject & { status?: { observedGeneration?: number } };

// The first answer shows that a controller runs and has queued every object that exists. The second shows that its
// queue has moved past them, and the third gives the workers that took the last of them a whole turn to finish.
const ROUNDS = 3;

/**
 * Proves that the workload controllers have dealt with everything that existed when it was called. Their queues are
 * first in, first out, so it changes a workload without pods for each and waits for the change to be observed.
 */
export async function awaitControllers(client: Kube, step: Waiting, namespace: string): Promise<void> {
  const kube = client.as('kubecnfm-sentinel');
  const named = { namespace, name: `kubecnfm-sentinel-${randomBytes(3).toString('hex')}` };
  const prove = async ([resource, spec]: [Resource<Workload>, object]): Promise<void> => {
    const labels = { [INTERNAL_LABEL]: `${named.name}-${resource.plural}` };
    const template = { metadata: { labels }, spec: idlePod };
    const draft = { metadata: { ...named, labels }, spec: { selector: { matchLabels: labels }, template, ...spec } };
    try {
      let written = await kube.create(resource, draft);
      await following(kube, step, { seen: one(resource, named) }, async (until) => {
        for (let round = 1; ; round++) {
          const generation = written.metadata.generation ?? 1;
          await until(({ seen: [sentinel] }) =>
            (sentinel?.status?.observedGeneration ?? 0) >= generation
              ? []
              : [`the ${resource.kind} controller has not caught up`],
          );
          if (round === ROUNDS) return;
          written = await kube.patch(resource, named, { spec: { minReadySeconds: round } });
        }
      });
    } finally {
      await kube
        .within(AbortSignal.timeout(3000))
        .delete(resource, named)
        .catch(() => undefined);
    }
  };
  await Promise.all(SENTINELS.map(prove));
}

const SENTINELS: [Resource<Workload>, object][] = [
  [DEPLOYMENTS, { replicas: 0 }],
  [REPLICA_SETS, { replicas: 0 }],
  [STATEFUL_SETS, { replicas: 0, serviceName: 'none' }],
  [DAEMON_SETS, {}],
];

/** What the `restricted` pod security level asks of a container. */
export const RESTRICTED = {
  runAsNonRoot: true,
  runAsUser: 65534,
  allowPrivilegeEscalation: false,
  capabilities: { drop: ['ALL'] },
  seccompProfile: { type: 'RuntimeDefault' },
};

const idlePod = {
  nodeSelector: NO_NODE,
  containers: [{ name: 'none', image: 'example.invalid/none:0', securityContext: RESTRICTED }],
};
