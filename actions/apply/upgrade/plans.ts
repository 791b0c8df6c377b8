import { HOUR, MINUTE } from '../../../src/input/duration.js';
import { duration } from '../../../src/input/schema.js';
import { defineAction } from '../../../src/plan/action.js';
import { required } from '../../../src/providers/capability.js';
import { DELETE_UPGRADE, PREPARE_STEP } from '../../../src/providers/upgradeCapabilities.js';

export default defineAction({
  description: 'Applies Plans whose prepare step skips nodes that have no work, and lasts until their Jobs have ended',
  inputs: { linger: duration.optional() },
  needs: [PREPARE_STEP.name],
  timeoutMs: HOUR,
  plan: ({ ensureCleanup }) => ensureCleanup(DELETE_UPGRADE),
  run: (context) => required(context.provider, PREPARE_STEP).apply(context, context.inputs.linger ?? 2 * MINUTE),
});
