import { createClusterAction } from '../../../src/plan/clusterActions.js';

export default createClusterAction('singlecontrolplane', 'Creates a cluster with one control-plane member');
