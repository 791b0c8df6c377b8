import { defineProvider } from '../provider.js';
import { NamedCluster } from './connection.js';
import { listLedgers } from './ledger.js';
import { SucProvider } from './provider.js';

export default defineProvider({
  description: 'A k3s or RKE2 cluster that exists, upgraded by the system-upgrade-controller',
  policy: 'k3s',
  honours: [
    'upgradeConcurrency',
    'sucNamespace',
    'sucServiceAccount',
    'sucPlans',
    'upgradeImage',
    'prepareImage',
    'nodesWithWork',
  ],
  open: (context) => new SucProvider(context),
  async clusters(settings) {
    const cluster = new NamedCluster(settings);
    return listLedgers(await cluster.kube(), 'suc', settings.sucNamespace).finally(() => cluster.close());
  },
});
