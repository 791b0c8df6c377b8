import { planRemoval } from '../../../src/evidence/manifests/plan.js';
import { startRecording } from '../../../src/evidence/recording.js';
import { withWorkloads } from '../../../src/evidence/withWorkloads.js';
import { MINUTE } from '../../../src/input/duration.js';
import { defineAction } from '../../../src/plan/action.js';

export default defineAction({
  description: 'Records every object and starts the monitors, for `verify cluster intact` after a change',
  timeoutMs: 20 * MINUTE,
  plan: planRemoval,
  run: withWorkloads(startRecording),
});
