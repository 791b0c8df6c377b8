import { removePolicyAndServer } from '../../../src/evidence/probes/networkPolicy.js';
import { MINUTE } from '../../../src/input/duration.js';
import { defineAction } from '../../../src/plan/action.js';
import { NETWORK_POLICY } from '../../../src/providers/workloadCapabilities.js';

export default defineAction({
  description: 'Deletes the namespaces of the network-policy check, with all that is in them',
  needs: [NETWORK_POLICY.name],
  timeoutMs: 10 * MINUTE,
  teardown: true,
  run: removePolicyAndServer,
});
