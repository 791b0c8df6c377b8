import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import type { Kube } from '../../../src/kube/client.js';
import { CRDS } from '../../../src/kube/resources.js';
import { resource } from '../../../src/kube/types.js';
import { eventually } from '../cli.js';
import { upstream } from '../skip.js';

const CAPI = 'cluster.x-k8s.io';
const INFRASTRUCTURE = 'infrastructure.giantswarm.io';
const type = (apiVersion: string, kind: string, scope?: 'cluster') =>
  resource<any>(apiVersion, kind, `${kind.toLowerCase()}s`, scope);

/** The stand-ins read v1alpha2, as the operators of release 13 do. It is always served. */
export const KINDS = {
  Cluster: type(`${CAPI}/v1alpha2`, 'Cluster'),
  MachineDeployment: type(`${CAPI}/v1alpha2`, 'MachineDeployment'),
  AWSCluster: type(`${INFRASTRUCTURE}/v1alpha2`, 'AWSCluster'),
  G8sControlPlane: type(`${INFRASTRUCTURE}/v1alpha2`, 'G8sControlPlane'),
  AWSControlPlane: type(`${INFRASTRUCTURE}/v1alpha2`, 'AWSControlPlane'),
  AWSMachineDeployment: type(`${INFRASTRUCTURE}/v1alpha2`, 'AWSMachineDeployment'),
  NetworkPool: type(`${INFRASTRUCTURE}/v1alpha2`, 'NetworkPool'),
};
export const RELEASE = type('release.giantswarm.io/v1alpha1', 'Release', 'cluster');
export const CHART = type('application.giantswarm.io/v1alpha1', 'Chart');

type Type = typeof RELEASE;

const readAll = (folder: string) =>
  readdirSync(folder).flatMap((file) =>
    parseAllDocuments(readFileSync(join(folder, file), 'utf8')).flatMap((document) => document.toJS() ?? []),
  );

function minimalCrd({ apiVersion, kind, plural, namespaced }: Type) {
  const [group, version] = apiVersion.split('/');
  const versions = (version === 'v1alpha2' ? ['v1alpha3', version] : [version]).map((name, index) => ({
    name,
    served: true,
    storage: index === 0,
    subresources: { status: {} },
    schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
  }));
  const spec = { group, names: { kind, plural }, scope: namespaced ? 'Namespaced' : 'Cluster', versions };
  return { metadata: { name: `${plural}.${group}` }, spec };
}

/** Installs the real CRDs where `upstream` has them, and else ones that take anything. */
export async function installCrds(kube: Kube, types: Type[]) {
  const real = upstream ? readAll(join(upstream, 'giantswarm', 'crds')) : [];
  await Promise.all(
    types.map(async (each) => {
      await kube.create(CRDS, real.find(({ spec }) => spec.names.kind === each.kind) ?? minimalCrd(each));
      await eventually(() => kube.list(each).catch(() => false));
    }),
  );
}

/** Turns v1alpha3 on or off for every kind. */
export async function serveV1alpha3(kube: Kube, served: boolean) {
  for (const { apiVersion, plural } of Object.values(KINDS)) {
    const named = { name: `${plural}.${apiVersion.split('/')[0]}` };
    const { spec } = await kube.get(CRDS, named);
    const versions = spec.versions.map((version) => (version.name === 'v1alpha3' ? { ...version, served } : version));
    await kube.patch(CRDS, named, { spec: { versions } });
  }
  for (const group of [CAPI, INFRASTRUCTURE]) {
    const count = Object.values(KINDS).filter(({ apiVersion }) => apiVersion.startsWith(group)).length;
    await eventually(async () => {
      const { resources } = await kube.json<any>({ path: `/apis/${group}/v1alpha3` }).catch(() => ({ resources: [] }));
      return resources.filter(({ name }: any) => !name.includes('/')).length === (served ? count : 0);
    });
  }
}

function release(name: string, kubernetes: string, awsOperator: string, state = 'active') {
  const components = { kubernetes, 'aws-operator': awsOperator, 'cluster-operator': name.slice(1) };
  return {
    metadata: { name },
    spec: {
      state,
      date: '2021-01-01T00:00:00Z',
      components: Object.entries(components).map(([component, version]) => ({ name: component, version })),
      apps: ['coredns', 'kiam', 'node-exporter'].map((app) => ({ name: app, version: name.slice(1) })),
    },
  };
}

/** The real Releases, or ones of the same names, states and versions of Kubernetes and aws-operator. */
export function releases(): any[] {
  if (upstream) return readAll(join(upstream, 'giantswarm', 'releases'));
  return [
    release('v13.0.0', '1.18.12', '9.3.5'),
    release('v13.1.0', '1.18.15', '9.3.7'),
    release('v13.1.1', '1.18.17', '9.3.9', 'deprecated'),
    release('v13.2.0', '1.18.17', '9.3.10'),
    release('v14.0.0', '1.19.4', '10.2.0'),
    release('v14.1.1', '1.19.9', '10.2.0'),
  ];
}

export const componentOf = (manifest: any, name: string): string =>
  manifest.spec.components.find((component: any) => component.name === name).version;
