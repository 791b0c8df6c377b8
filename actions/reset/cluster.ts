import * as z from 'zod';
import { InputError } from '../../src/errors.js';
import { HOUR } from '../../src/input/duration.js';
import { defineAction } from '../../src/plan/action.js';
import { releaseInput } from '../../src/plan/clusterActions.js';
import { startingRelease } from '../../src/plan/upgradeActions.js';
import { required } from '../../src/providers/capability.js';
import { DELETE_UPGRADE, RESET } from '../../src/providers/upgradeCapabilities.js';

export default defineAction({
  description: "Brings a cluster that exists to the create release, up or down. Default: its channel's oldest",
  inputs: { ...releaseInput, always: z.boolean().optional() },
  needs: [RESET.name],
  timeoutMs: 2 * HOUR,
  async plan(planner, inputs) {
    if (planner.itinerary.changes.length) throw new InputError('this step must come before the first update');
    const start = (await planner.release(inputs.release)) ?? (await startingRelease(planner));
    planner.itinerary.startAt(start);
    planner.ensureCleanup(DELETE_UPGRADE);
    return start;
  },
  run: (context, start) => required(context.provider, RESET)(context, start, context.inputs.always ?? false),
});
