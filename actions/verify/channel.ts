import { InputError } from '../../src/errors.js';
import { counted } from '../../src/input/quote.js';
import { defineAction } from '../../src/plan/action.js';
import { offerOf } from '../../src/providers/capability.js';
import { SYNCED_CHANNEL } from '../../src/providers/upgradeCapabilities.js';
import { readEntries } from '../../src/releases/channels/entries.js';
import { lintChannel } from '../../src/releases/lint.js';

export default defineAction({
  description: 'Lints an Elemental channel: unique names and tags, a build number in each tag, no moving tag',
  withoutCluster: true,
  async plan({ settings: { channel }, provider }) {
    const entries = channel ? await readEntries(channel) : await offerOf(provider, SYNCED_CHANNEL)?.entries();
    if (!entries?.length) throw new InputError('there is no entry to lint; set --channel or --elemental-channel');
    return entries;
  },
  run(context, entries) {
    for (const { rule, message } of lintChannel(entries)) context.finding({ kind: rule, severity: 'error', message });
    return Promise.resolve({ message: `${counted(entries.length, 'version')} linted` });
  },
});
