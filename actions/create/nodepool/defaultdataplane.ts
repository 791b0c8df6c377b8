import { MINUTE } from '../../../src/input/duration.js';
import { defineAction } from '../../../src/plan/action.js';
import { releaseInput } from '../../../src/plan/clusterActions.js';
import { able } from '../../../src/providers/capability.js';

export default defineAction({
  description: "Adds worker nodes at the cluster's release",
  inputs: releaseInput,
  needs: ['node-pools'],
  timeoutMs: 30 * MINUTE,
  plan: async (planner, inputs) => (await planner.release(inputs.release)) ?? planner.itinerary.current(),
  run: (context, release) => able(context.provider, 'createNodePool').createNodePool(context, release),
});
