import * as z from 'zod';
import { defineAction } from '../../../src/plan/action.js';
import { performChange, planUpdate, releaseInput } from '../../../src/plan/clusterActions.js';
import { PARTIAL_UPDATE } from '../../../src/providers/capability.js';

export default defineAction({
  description: 'Starts an update and stops it after one API server, the control plane, or one node',
  inputs: { ...releaseInput, stopAfter: z.enum(['apiserver', 'control-plane', 'node']).optional() },
  needs: ['update', PARTIAL_UPDATE.name],
  reach: 'minor',
  plan: (planner, { release, stopAfter }) =>
    planUpdate(planner, release, { stopAfter: stopAfter ?? planner.settings.stopAfter }),
  run: performChange,
});
