import { cleanUpWith } from '../../../src/evidence/probes/namespace.js';
import { createPolicyAndServer } from '../../../src/evidence/probes/networkPolicy.js';
import { MINUTE } from '../../../src/input/duration.js';
import { defineAction } from '../../../src/plan/action.js';
import { NETWORK_POLICY } from '../../../src/providers/workloadCapabilities.js';

export default defineAction({
  description: 'Starts a server under a NetworkPolicy that closes one of its two ports to other namespaces',
  needs: [NETWORK_POLICY.name],
  timeoutMs: 10 * MINUTE,
  plan: cleanUpWith('delete netpol defaultnetpol'),
  run: createPolicyAndServer,
});
