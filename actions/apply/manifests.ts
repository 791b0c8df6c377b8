import { manifestInputs, manifestsOfInputs } from '../../src/evidence/manifests/actions.js';
import { applyManifests } from '../../src/evidence/manifests/apply.js';
import { planManifests } from '../../src/evidence/manifests/plan.js';
import { counted } from '../../src/input/quote.js';
import { defineAction } from '../../src/plan/action.js';

export default defineAction({
  description: 'Creates or updates objects, whose loss is then an error',
  inputs: manifestInputs,
  plan: (planner, inputs) => planManifests(planner, manifestsOfInputs(planner, inputs)),
  async run(context, manifests) {
    await applyManifests(context, manifests);
    return { message: counted(manifests.length, 'object') };
  },
});
