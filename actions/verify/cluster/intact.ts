import { InputError } from '../../../src/errors.js';
import { compareWithRecording } from '../../../src/evidence/comparison.js';
import { withWorkloads } from '../../../src/evidence/withWorkloads.js';
import { MINUTE } from '../../../src/input/duration.js';
import { defineAction } from '../../../src/plan/action.js';

export default defineAction({
  description: 'Finds what was lost, rolled or unavailable since `record cluster state`',
  timeoutMs: 20 * MINUTE,
  plan({ earlier, standalone, settings, extendDeadline }) {
    const recorded = earlier.lastIndexOf('record cluster state') > earlier.lastIndexOf('verify cluster intact');
    if (!recorded && !standalone)
      throw new InputError('each `verify cluster intact` needs its own `record cluster state` before it');
    extendDeadline(settings.soak);
  },
  run: withWorkloads(compareWithRecording),
});
