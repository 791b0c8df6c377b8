import { manifestInputs, manifestsOfInputs } from '../../src/evidence/manifests/actions.js';
import { removeObjects } from '../../src/evidence/manifests/remove.js';
import { refOf } from '../../src/kube/types.js';
import { defineAction } from '../../src/plan/action.js';

export default defineAction({
  description: 'Deletes the objects of some manifests, and waits until they are gone',
  inputs: manifestInputs,
  plan: (planner, inputs) => manifestsOfInputs(planner, inputs).manifests.map(({ object }) => refOf(object)),
  run: async (context, refs) => ({ message: `${await removeObjects(context, refs)} of ${refs.length} existed` }),
});
