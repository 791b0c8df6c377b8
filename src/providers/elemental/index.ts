import { defineProvider } from '../provider.js';
import { listLedgers } from '../suc/ledger.js';
import { downstreamOf } from './clusters.js';
import { ElementalProvider } from './provider.js';
import { PLAN_NAMESPACE } from './resources.js';

export default defineProvider({
  description: 'The nodes of an Elemental cluster that exists, moved between OS images',
  policy: 'elemental',
  honours: [
    'upgradeConcurrency',
    'downstreamKubeconfig',
    'downstreamContext',
    'elementalCluster',
    'elementalNamespace',
    'elementalChannel',
    'channelWriterImage',
    'quietPeriod',
  ],
  open: (context) => new ElementalProvider(context),
  async clusters(settings) {
    const cluster = downstreamOf(settings);
    return listLedgers(await cluster.kube(), 'elemental', PLAN_NAMESPACE).finally(() => cluster.close());
  },
});
