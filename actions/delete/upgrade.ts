import { MINUTE } from '../../src/input/duration.js';
import { defineAction } from '../../src/plan/action.js';
import { InputError } from '../../src/errors.js';
import { required } from '../../src/providers/capability.js';
import { UPGRADE_CLEANUP } from '../../src/providers/upgradeCapabilities.js';

export default defineAction({
  description: 'Removes the Plans and other objects that this id made, and uncordons the nodes that they cordoned',
  needs: [UPGRADE_CLEANUP.name],
  teardown: true,
  timeoutMs: 10 * MINUTE,
  plan({ standalone, settings }) {
    if (standalone && !settings.tenantCluster)
      throw new InputError('name the id to clean up after with -c; `list clusters` shows those that left something');
  },
  run: (context) => required(context.provider, UPGRADE_CLEANUP)(context),
});
