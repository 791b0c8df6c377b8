import { follows } from '../../../src/evidence/probes/namespace.js';
import { judgeClients } from '../../../src/evidence/probes/networkPolicy.js';
import { MINUTE } from '../../../src/input/duration.js';
import { defineAction } from '../../../src/plan/action.js';
import { NETWORK_POLICY } from '../../../src/providers/workloadCapabilities.js';

export default defineAction({
  description: 'The client inside got through, and the one outside reached only the port that the policy leaves open',
  needs: [NETWORK_POLICY.name],
  timeoutMs: 15 * MINUTE,
  plan: follows('create netpol curlrequest'),
  run: async (context) => ({ message: await judgeClients(context) }),
});
