import { MINUTE } from '../../src/input/duration.js';
import { defineAction } from '../../src/plan/action.js';
import { deleteCluster } from '../../src/plan/clusterActions.js';

export default defineAction({
  description: 'Deletes the cluster. In a plan, only one that the same run created',
  needs: ['delete'],
  teardown: true,
  timeoutMs: 30 * MINUTE,
  run: deleteCluster,
});
