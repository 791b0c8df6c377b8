import { clusterctlAction } from '../../src/plan/providerActions.js';

export default clusterctlAction('init', 'Installs Cluster API providers with one call of `clusterctl init`');
