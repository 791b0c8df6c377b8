import { HOUR } from '../../../src/input/duration.js';
import { defineAction } from '../../../src/plan/action.js';
import { notOursBecause } from '../../../src/plan/clusterActions.js';
import { able } from '../../../src/providers/capability.js';

export default defineAction({
  description: 'Waits until nothing of the cluster is left',
  needs: ['delete'],
  teardown: true,
  timeoutMs: 2 * HOUR,
  async run(context) {
    const reason = notOursBecause(context);
    if (reason) return { status: 'skipped', message: reason };
    await able(context.provider, 'awaitDeleted').awaitDeleted(context);
    context.check('nothing-left', 'passed');
    return {};
  },
});
