import { commandSettings } from '../../settings/groups/command.js';
import type { SettingName } from '../../settings/table.js';
import { defineProvider } from '../provider.js';
import { recordedClusters } from '../records.js';
import { openCommandProvider } from './provider.js';

export default defineProvider({
  description: 'Any other tool, driven by your commands',
  honours: Object.keys(commandSettings) as SettingName[],
  open: openCommandProvider,
  clusters: (settings) => Promise.resolve(recordedClusters(settings)),
});
