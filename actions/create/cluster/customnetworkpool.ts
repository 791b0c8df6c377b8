import { createClusterAction } from '../../../src/plan/clusterActions.js';
import { NETWORK_POOLS } from '../../../src/providers/platformCapabilities.js';

export default createClusterAction(
  'customnetworkpool',
  'Creates a network pool, and a cluster whose nodes take their addresses from it',
  [NETWORK_POOLS.name],
);
