import { EBS_VOLUME } from '../../../src/evidence/probes/volume.js';
import { MINUTE } from '../../../src/input/duration.js';
import { defineAction } from '../../../src/plan/action.js';
import { VOLUMES } from '../../../src/providers/workloadCapabilities.js';

export default defineAction({
  description: 'Deletes the claim and its pods, and waits until the volume is gone',
  needs: [VOLUMES.name],
  timeoutMs: 10 * MINUTE,
  teardown: true,
  run: (context) => EBS_VOLUME.remove(context),
});
