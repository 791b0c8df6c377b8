import { defineAction } from '../../../src/plan/action.js';
import { requireEarlier } from '../../../src/plan/upgradeActions.js';
import { required } from '../../../src/providers/capability.js';
import { PREPARE_STEP } from '../../../src/providers/upgradeCapabilities.js';

export default defineAction({
  description:
    'Passes if nodes without work were never cordoned, drained or upgraded, and those with work were upgraded',
  needs: [PREPARE_STEP.name],
  plan: (planner) => requireEarlier(planner, 'apply upgrade plans'),
  run: (context) => required(context.provider, PREPARE_STEP).verifySkipped(context),
});
