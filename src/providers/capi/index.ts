import { capiSettings } from '../../settings/groups/capi.js';
import type { SettingName } from '../../settings/table.js';
import { defineProvider } from '../provider.js';
import { leasedClusters } from './leased.js';
import { CapiProvider } from './provider.js';

export default defineProvider({
  description: 'A workload cluster of a Cluster API management cluster, made from a clusterctl template',
  policy: 'capi',
  honours: ['controlPlanes', 'workers', ...(Object.keys(capiSettings) as SettingName[])],
  open: (context) => new CapiProvider(context),
  clusters: leasedClusters,
});
