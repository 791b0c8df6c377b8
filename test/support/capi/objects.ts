import { readFileSync } from 'node:fs';
import { parseAllDocuments } from 'yaml';
import type { Kube } from '../../../src/kube/client.js';
import { lookUp } from '../../../src/kube/discovery.js';
import { CRDS } from '../../../src/kube/resources.js';
import { eventually } from '../cli.js';

export const readObjects = (file: string): any[] =>
  parseAllDocuments(readFileSync(file, 'utf8'))
    .map((document) => document.toJS())
    .filter(Boolean);

export async function typeOf(kube: Kube, apiVersion: string, kind: string) {
  return eventually(async () => (await lookUp<any>(kube, { apiVersion, kind })).resource) as Promise<any>;
}

export async function createObject(kube: Kube, object: any): Promise<any> {
  return kube.create(await typeOf(kube, object.apiVersion, object.kind), object);
}

export async function installCrds(kube: Kube, crds: any[]) {
  await Promise.all(crds.map((crd) => kube.create(CRDS, crd)));
  for (const { spec } of crds)
    await typeOf(kube, `${spec.group}/${spec.versions.find(({ served }: any) => served).name}`, spec.names.kind);
}

/** A CRD that takes any content. The first version is the one that is stored. */
export function minimalCrd(group: string, kind: string, versions: string[], scope = 'Namespaced'): any {
  const plural = kind.toLowerCase().replace(/y$/, 'ie').replace(/s$/, 'se') + 's';
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  return {
    apiVersion: CRDS.apiVersion,
    kind: CRDS.kind,
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope,
      names: { kind, plural },
      versions: versions.map((name, index) => ({
        name,
        served: true,
        storage: index === 0,
        schema,
        subresources: { status: {} },
      })),
    },
  };
}

export const convertedAt = (clientConfig: object) => ({
  strategy: 'Webhook',
  webhook: { conversionReviewVersions: ['v1'], clientConfig },
});
