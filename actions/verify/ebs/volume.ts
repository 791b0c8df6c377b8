import { follows } from '../../../src/evidence/probes/namespace.js';
import { EBS_VOLUME } from '../../../src/evidence/probes/volume.js';
import { MINUTE } from '../../../src/input/duration.js';
import { defineAction } from '../../../src/plan/action.js';
import { VOLUMES } from '../../../src/providers/workloadCapabilities.js';

export default defineAction({
  description: 'The pod wrote its data, and a second pod reads the same back',
  needs: [VOLUMES.name],
  timeoutMs: 10 * MINUTE,
  plan: follows('create ebs volume'),
  async run(context) {
    return { message: await EBS_VOLUME.expectData(context, await EBS_VOLUME.awaitWritten(context)) };
  },
});
