import { giantswarmSettings } from '../../settings/groups/giantswarm.js';
import type { SettingName } from '../../settings/table.js';
import { defineProvider } from '../provider.js';
import { Management } from './management.js';
import { leasedClusters } from './ownership.js';
import { GiantSwarmProvider } from './provider.js';

export default defineProvider({
  description: 'A workload cluster on AWS, made by a Giant Swarm management cluster',
  policy: 'giantswarm',
  honours: ['controlPlanes', 'workers', ...(Object.keys(giantswarmSettings) as SettingName[])],
  open: (context) => new GiantSwarmProvider(context),
  async clusters(settings) {
    const management = await Management.open(settings);
    return leasedClusters(management).finally(() => management.kube.close());
  },
});
