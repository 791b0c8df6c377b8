import { cleanUpWith } from '../../../src/evidence/probes/namespace.js';
import { EBS_VOLUME, volumeInputs } from '../../../src/evidence/probes/volume.js';
import { MINUTE } from '../../../src/input/duration.js';
import { defineAction } from '../../../src/plan/action.js';
import { VOLUMES } from '../../../src/providers/workloadCapabilities.js';

export default defineAction({
  description: 'Claims a volume, of the default storage class unless one is given, and starts a pod that writes to it',
  needs: [VOLUMES.name],
  timeoutMs: 10 * MINUTE,
  inputs: volumeInputs,
  plan: cleanUpWith('delete ebs volume'),
  run: (context) => EBS_VOLUME.startWriting(context),
});
