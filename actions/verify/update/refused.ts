import { pattern } from '../../../src/input/schema.js';
import { defineAction } from '../../../src/plan/action.js';
import { BROKEN_RULES, requireEarlier } from '../../../src/plan/upgradeActions.js';
import { required } from '../../../src/providers/capability.js';
import { UPGRADE_GUARD } from '../../../src/providers/upgradeCapabilities.js';

export default defineAction({
  description:
    "Passes if the upgrade container refused the forbidden change for its reason, and no node's version changed",
  inputs: { words: pattern.optional() },
  needs: [UPGRADE_GUARD.name],
  plan: (planner) => requireEarlier(planner, 'update cluster forbidden'),
  run(context) {
    const rules = context.run.facts.get(BROKEN_RULES);
    if (rules.length === 0) throw new Error('no `update cluster forbidden` is on record for this id');
    return required(context.provider, UPGRADE_GUARD).verifyRefused(context, rules, context.inputs.words);
  },
});
