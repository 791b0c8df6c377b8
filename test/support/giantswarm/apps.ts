import { ignoreAlreadyExists, isAlreadyExists } from '../../../src/kube/apiError.js';
import type { Kube } from '../../../src/kube/client.js';
import { DAEMON_SETS, DEPLOYMENTS, NAMESPACES, SECRETS } from '../../../src/kube/resources.js';
import { type Resource, resource } from '../../../src/kube/types.js';
import { CHART, installCrds } from './definitions.js';
import { containers } from './machines.js';

const namespace = 'kube-system';
const PRIORITY_CLASSES = resource('scheduling.k8s.io/v1', 'PriorityClass', 'priorityclasses', 'cluster');
const on = (role: string) => ({ nodeSelector: { [`node-role.kubernetes.io/${role}`]: '' } });

const DAEMONS: Record<string, Record<string, object>> = {
  kiam: { 'kiam-server': on('master'), 'kiam-agent': { ...on('worker'), hostNetwork: true } },
  'node-exporter': { 'node-exporter': { hostNetwork: true } },
};

export async function put(kube: Kube, type: Resource<any>, object: any) {
  return kube.create(type, object).catch((error) => {
    if (!isAlreadyExists(error)) throw error;
    return kube.patch(type, object.metadata, object);
  });
}

function workload(app: string, name: string, version: string, podSpec: object = {}) {
  const labels = { app, component: name };
  return {
    metadata: { namespace, name, annotations: { 'meta.helm.sh/release-name': app } },
    spec: {
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { ...podSpec, containers: containers(version) } },
    },
  };
}

export const kiamSecret = (name: string) => ({ metadata: { namespace, name }, stringData: { 'tls.crt': 'stand-in' } });

/** What every workload cluster has, whatever its release. */
export async function installBase(kube: Kube) {
  await installCrds(kube, [CHART]);
  await kube.create(NAMESPACES, { metadata: { name: 'giantswarm' } }).catch(ignoreAlreadyExists);
  await kube.create(PRIORITY_CLASSES, { metadata: { name: 'giantswarm-critical' }, value: 1000 });
  for (const name of ['agent', 'ca', 'server']) await kube.create(SECRETS, kiamSecret(`kiam-${name}-tls`));
}

/** Stands in for app-operator and chart-operator. */
export async function installApps(kube: Kube, release: any) {
  const install = async ({ name, version }: { name: string; version: string }) => {
    const daemons = Object.entries(DAEMONS[name] ?? {});
    for (const [daemon, spec] of daemons) await put(kube, DAEMON_SETS, workload(name, daemon, version, spec));
    if (daemons.length === 0) await put(kube, DEPLOYMENTS, workload(name, name, version));
    const metadata = { namespace: 'giantswarm', name };
    await put(kube, CHART, { metadata, spec: { name, namespace, version, tarballURL: 'https://example.invalid/' } });
    const status = { version, appVersion: version, reason: null, release: { status: 'deployed' } };
    await kube.patch(CHART, metadata, { status }, { subresource: 'status' });
  };
  for (const name of ['aws-node', 'calico-node', 'kube-proxy'])
    await put(kube, DAEMON_SETS, workload(name, name, '1', { hostNetwork: true }));
  await Promise.all(release.spec.apps.map(install));
}
