import { InputError } from '../../../src/errors.js';
import { MINUTE } from '../../../src/input/duration.js';
import { defineAction } from '../../../src/plan/action.js';
import { releaseInput } from '../../../src/plan/clusterActions.js';
import { requireEarlier, startingRelease } from '../../../src/plan/upgradeActions.js';
import { required } from '../../../src/providers/capability.js';
import { SYNCED_CHANNEL } from '../../../src/providers/upgradeCapabilities.js';
import { compareReleases, sameRelease } from '../../../src/releases/release.js';

export default defineAction({
  description: 'Adds the update release to a channel that held it back, and lasts until the cluster has synced it',
  inputs: releaseInput,
  needs: [SYNCED_CHANNEL.name],
  reach: 'any',
  timeoutMs: 10 * MINUTE,
  async plan(planner, inputs) {
    const { itinerary } = planner;
    requireEarlier(planner, 'create channel');
    const release = (await planner.release(inputs.release)) ?? (await itinerary.updateRelease());
    const start = await startingRelease(planner);
    if (!(await itinerary.channel()).some((listed) => sameRelease(listed, release)))
      throw new InputError(`${release.image ?? release.version} is not in the channel`);
    if (compareReleases(release, start) <= 0)
      throw new InputError(`${release.version} is not newer than ${start.version}, so it is no new entry`);
    return release;
  },
  run: (context, release) => required(context.provider, SYNCED_CHANNEL).addEntry(context, release),
});
