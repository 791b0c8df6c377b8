import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Kube } from '../../../src/kube/client.js';
import { servedVersions } from '../../../src/kube/discovery.js';
import { CRDS } from '../../../src/kube/resources.js';
import { eventually } from '../cli.js';
import { upstream } from '../skip.js';
import { installCrds, minimalCrd, readObjects } from './objects.js';
import type { Dialect } from './reports.js';

export const KINDS = {
  'cluster.x-k8s.io': ['Cluster', 'ClusterClass', 'MachineDeployment', 'Machine'],
  'controlplane.cluster.x-k8s.io': ['KubeadmControlPlane', 'KubeadmControlPlaneTemplate'],
  'bootstrap.cluster.x-k8s.io': ['KubeadmConfigTemplate'],
  'infrastructure.cluster.x-k8s.io': ['DevCluster', 'DevClusterTemplate', 'DevMachineTemplate'],
};

function realOrMinimal(group: string, kind: string, versions: string[]) {
  const minimal = minimalCrd(group, kind, versions);
  const folder = upstream && join(upstream, 'cluster-api', 'crds');
  const file = `${group}_${minimal.spec.names.plural}.yaml`;
  return folder && readdirSync(folder).includes(file) ? readObjects(join(folder, file))[0] : minimal;
}

export const inventoryCrd = () => realOrMinimal('clusterctl.cluster.x-k8s.io', 'Provider', ['v1alpha3']);

/** Serves Cluster API at one version alone, since nothing here converts between the two. */
export async function serveClusterApi(kube: Kube, dialect: Dialect) {
  const crds = Object.entries(KINDS).flatMap(([group, kinds]) =>
    kinds.map((kind) => realOrMinimal(group, kind, ['v1beta1', 'v1beta2'])),
  );
  for (const version of crds.flatMap(({ spec }) => spec.versions)) {
    version.served = version.storage = version.name === dialect;
  }
  if (!(await kube.find(CRDS, crds[0].metadata))) return installCrds(kube, crds);
  for (const { metadata, spec } of crds) await kube.patch(CRDS, metadata, { spec: { versions: spec.versions } });
  for (const group of Object.keys(KINDS))
    await eventually(async () => (await servedVersions(kube, group)).join() === `${group}/${dialect}`);
}
