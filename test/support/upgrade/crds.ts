import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import type { Kube } from '../../../src/kube/client.js';
import { CRDS, NAMESPACES } from '../../../src/kube/resources.js';
import { isTrue } from '../../../src/kube/status.js';
import type { Resource } from '../../../src/kube/types.js';
import { eventually } from '../cli.js';
import { upstream } from '../skip.js';

/** Installs each kind's real CRD where `upstream` has it, and otherwise one that takes any field. */
export async function installCrds(kube: Kube, kinds: Resource<any>[]) {
  const install = async ({ apiVersion, kind, plural }: Resource<any>) => {
    const [group, version] = apiVersion.split('/');
    const real = ['system-upgrade-controller', 'elemental']
      .map((project) => join(upstream ?? '', project, 'crds', `${group}_${plural}.yaml`))
      .find((file) => upstream && existsSync(file));
    const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
    const versions = [{ name: version, served: true, storage: true, schema, subresources: { status: {} } }];
    const metadata = { name: `${plural}.${group}` };
    const open = { metadata, spec: { group, scope: 'Namespaced', names: { kind, plural }, versions } };
    await kube.create(CRDS, real ? parse(readFileSync(real, 'utf8')) : open);
    await eventually(async () => isTrue(await kube.get(CRDS, metadata), 'Established'));
  };
  await Promise.all(kinds.map(install));
}

export const createNamespace = (kube: Kube, name: string) => kube.create(NAMESPACES, { metadata: { name } });
