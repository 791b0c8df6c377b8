import { cleanUpWith } from '../../../src/evidence/probes/namespace.js';
import { defineAction } from '../../../src/plan/action.js';
import { createKiamTest, deleteKiamTest } from '../../../src/plan/kiam.js';
import { required } from '../../../src/providers/capability.js';
import { KIAM } from '../../../src/providers/platformCapabilities.js';

export default defineAction({
  description: 'Starts a Job that calls AWS with a role from kiam',
  needs: [KIAM.name],
  plan: cleanUpWith('delete kiam awsapicall'),
  async run(context) {
    const call = await required(context.provider, KIAM)(context);
    const kube = await context.kube();
    // An earlier Job's success says nothing of the cluster as it is now.
    await deleteKiamTest(kube, context);
    await createKiamTest(kube, call);
    return { message: `as ${call.role}` };
  },
});
