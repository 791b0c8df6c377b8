import { updateClusterAction } from '../../../src/plan/clusterActions.js';

export default updateClusterAction('major', 'Moves the cluster to another major release, up or down');
