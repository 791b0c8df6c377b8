import { canaryManifests, DEFAULT_CANARY_IMAGE } from '../../src/evidence/canary.js';
import { applyManifests } from '../../src/evidence/manifests/apply.js';
import { planRemoval } from '../../src/evidence/manifests/plan.js';
import { withWorkloads } from '../../src/evidence/withWorkloads.js';
import { counted } from '../../src/input/quote.js';
import { resourcesAt } from '../../src/kube/discovery.js';
import { defineAction } from '../../src/plan/action.js';
import { BUILT_IN_IMAGE, offerOf } from '../../src/providers/capability.js';

export default defineAction({
  description: 'Applies the built-in workload: one of each common sort of object',
  plan: planRemoval,
  run: withWorkloads(async (context) => {
    const { canaryImage, canaryReplicas } = context.settings;
    // Before Kubernetes 1.21 there is only the beta.
    const budgetApi = (await resourcesAt(await context.kube(), 'policy/v1')) ? 'policy/v1' : 'policy/v1beta1';
    const manifests = canaryManifests(
      context.run.clusterId,
      canaryImage ?? offerOf(context.provider, BUILT_IN_IMAGE) ?? DEFAULT_CANARY_IMAGE,
      canaryReplicas,
      budgetApi,
    );
    await applyManifests(context, manifests);
    return counted(manifests.length, 'object');
  }),
});
