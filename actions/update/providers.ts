import { clusterctlAction } from '../../src/plan/providerActions.js';

export default clusterctlAction(
  'upgrade',
  'Upgrades Cluster API providers with one call of `clusterctl upgrade apply`',
);
