import { defineAction } from '../../../src/plan/action.js';
import { requireEarlier } from '../../../src/plan/upgradeActions.js';
import { required } from '../../../src/providers/capability.js';
import { SYNCED_CHANNEL } from '../../../src/providers/upgradeCapabilities.js';

export default defineAction({
  description: 'Watches for the quiet period that a new channel entry upgrades nothing',
  needs: [SYNCED_CHANNEL.name],
  plan(planner) {
    requireEarlier(planner, 'create channel entry');
    planner.extendDeadline(planner.settings.quietPeriod);
  },
  run: (context) => required(context.provider, SYNCED_CHANNEL).verifyUntouched(context, context.settings.quietPeriod),
});
