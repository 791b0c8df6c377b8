import { defineAction } from '../../../src/plan/action.js';
import { deleteKiamTest } from '../../../src/plan/kiam.js';
import { KIAM } from '../../../src/providers/platformCapabilities.js';

export default defineAction({
  description: 'Removes the Job that calls AWS, its pods and its network policy',
  needs: [KIAM.name],
  teardown: true,
  async run(context) {
    if (!(await context.provider.find(context.signal))) return { message: 'the cluster is gone' };
    await deleteKiamTest(await context.kube(), context);
    return {};
  },
});
