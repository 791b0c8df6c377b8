import { updateClusterAction } from '../../../src/plan/clusterActions.js';

export default updateClusterAction('minor', 'Moves the cluster to another minor release, up or down');
