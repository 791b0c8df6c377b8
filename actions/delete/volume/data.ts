import { DATA_VOLUME, WRITTEN } from '../../../src/evidence/probes/volume.js';
import { MINUTE } from '../../../src/input/duration.js';
import { defineAction } from '../../../src/plan/action.js';
import { VOLUMES } from '../../../src/providers/workloadCapabilities.js';

export default defineAction({
  description: 'Deletes the claim of `create volume data`, and waits until the volume is gone',
  needs: [VOLUMES.name],
  timeoutMs: 10 * MINUTE,
  teardown: true,
  async run(context) {
    await DATA_VOLUME.remove(context);
    context.run.facts.set(WRITTEN, null);
  },
});
