import { MINUTE } from '../../../src/input/duration.js';
import { defineAction } from '../../../src/plan/action.js';
import { releaseInput, verifyRelease } from '../../../src/plan/clusterActions.js';

export default defineAction({
  description: 'Waits until the cluster is up at the create release',
  inputs: releaseInput,
  timeoutMs: 45 * MINUTE,
  plan: async ({ release, itinerary }, inputs) =>
    (await release(inputs.release)) ?? itinerary.created ?? itinerary.createRelease(),
  run: (context, release) => verifyRelease(context, { release }),
});
