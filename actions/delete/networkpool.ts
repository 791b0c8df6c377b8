import { defineAction } from '../../src/plan/action.js';
import { notOursBecause } from '../../src/plan/clusterActions.js';
import { required } from '../../src/providers/capability.js';
import { NETWORK_POOLS } from '../../src/providers/platformCapabilities.js';

export default defineAction({
  description: 'Deletes the network pool that was made with the cluster',
  needs: [NETWORK_POOLS.name],
  teardown: true,
  async run(context) {
    const reason = notOursBecause(context);
    if (reason) return { status: 'skipped', message: reason };
    const deleted = await required(context.provider, NETWORK_POOLS).delete(context);
    return { message: deleted ? '' : 'none is left' };
  },
});
