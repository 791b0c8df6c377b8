import { MINUTE } from '../../../src/input/duration.js';
import { defineAction } from '../../../src/plan/action.js';
import { able } from '../../../src/providers/capability.js';

export default defineAction({
  description: 'Grows the control plane to three members',
  needs: ['scale-control-plane'],
  timeoutMs: 30 * MINUTE,
  run: (context) => able(context.provider, 'scaleControlPlane').scaleControlPlane(context, 3),
});
