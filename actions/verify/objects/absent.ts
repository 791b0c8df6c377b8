import { describeSelection, selectionInputs, verifySelection } from '../../../src/evidence/selection.js';
import { leftoverFinding } from '../../../src/kube/leftovers.js';
import { defineAction } from '../../../src/plan/action.js';

export default defineAction({
  description: 'Waits until no object is selected',
  inputs: selectionInputs,
  plan: (planner, inputs) => planner.extendDeadline(inputs.for ?? 0),
  async run(context) {
    await verifySelection(context, (objects) => objects.map((object) => leftoverFinding(object).message));
    return { message: `no ${describeSelection(context.inputs)}` };
  },
});
