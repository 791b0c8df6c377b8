// Stands in for clusterctl, as far as its inventory goes. TEST_CLUSTERCTL picks a misbehaviour.
import { appendFileSync, readFileSync } from 'node:fs';
import { ignoreAlreadyExists } from '../../../src/kube/apiError.js';
import { Kube } from '../../../src/kube/client.js';
import { lookUp } from '../../../src/kube/discovery.js';
import { CRDS } from '../../../src/kube/resources.js';

const TYPES = {
  core: 'CoreProvider',
  bootstrap: 'BootstrapProvider',
  'control-plane': 'ControlPlaneProvider',
  infrastructure: 'InfrastructureProvider',
};

const args = process.argv.slice(2);
const fault = process.env.TEST_CLUSTERCTL ?? '';
const valuesOf = (flag: string) => args.filter((_, index) => args[index - 1] === `--${flag}`);
const fail = (message: string) => {
  console.error(`Error: ${message}`);
  process.exit(1);
};
appendFileSync('clusterctl-calls', `${args.join(' ')}\n`);

const { clusters, users } = JSON.parse(readFileSync(valuesOf('kubeconfig')[0] ?? '', 'utf8'));
const { cluster } = clusters[0];
const { user } = users[0];
const [ca, cert, key] = [
  cluster['certificate-authority-data'],
  user['client-certificate-data'],
  user['client-key-data'],
].map((data) => Buffer.from(data, 'base64'));
const kube = Kube.connect({ server: cluster.server, options: async () => ({ ca, cert, key }) });

await kube.create(CRDS, JSON.parse(readFileSync('inventory-crd.json', 'utf8'))).catch(ignoreAlreadyExists);
let inventory: any;
while (!inventory)
  inventory = (await lookUp(kube, { apiVersion: 'clusterctl.cluster.x-k8s.io/v1alpha3', kind: 'Provider' })).resource;

const misbehaves = (name: string) => args[0] === 'upgrade' && fault.split(',').includes(name);
if (misbehaves('refuses')) fail('that is too many versions at once');
const order = Object.entries(TYPES).filter(([flag]) => !misbehaves(`skips-${flag}`));
if (misbehaves('infrastructure-first')) order.unshift(...order.splice(-1));
for (const [flag, type] of order) {
  for (const [providerName, version] of valuesOf(flag).map((value) => value.split(':'))) {
    const metadata = { name: flag === 'core' ? providerName : `${flag}-${providerName}`, namespace: 'default' };
    const created = await kube.create(inventory, { metadata, providerName, type, version }).catch(ignoreAlreadyExists);
    if (!created) await kube.patch(inventory, metadata as any, { version });
    if (misbehaves('breaks')) fail('a conversion webhook did not answer');
  }
}
kube.close();
