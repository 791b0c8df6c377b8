import { cleanUpWith, follows } from '../../../src/evidence/probes/namespace.js';
import { startClients } from '../../../src/evidence/probes/networkPolicy.js';
import { MINUTE, SECOND } from '../../../src/input/duration.js';
import { duration } from '../../../src/input/schema.js';
import { defineAction } from '../../../src/plan/action.js';
import { NETWORK_POLICY } from '../../../src/providers/workloadCapabilities.js';

export default defineAction({
  description: "Starts a client inside the server's namespace and one outside it",
  needs: [NETWORK_POLICY.name],
  timeoutMs: 10 * MINUTE,
  inputs: { patience: duration.optional() },
  plan(planner) {
    follows('create netpol defaultnetpol')(planner);
    cleanUpWith('delete netpol curlrequest')(planner);
  },
  run: (context) => startClients(context, context.inputs.patience ?? 30 * SECOND),
});
