import { isRecord } from '../../base/isRecord.js';
import { SCHEMA_FIELD } from '../../journal/secretFields.js';
import { formatPath, pick, type Segment } from '../../kube/fields.js';
import { CRDS, PODS, SERVICES } from '../../kube/resources.js';
import { type AnyObject, kindOf, LAST_APPLIED } from '../../kube/types.js';
import type { Applied } from '../../workloads/applied.js';
import { withoutBookkeeping } from '../state/recordedObject.js';
import type { LiveObject } from './dryRun.js';
import { isLarge } from './largeObjects.js';

const DRAFT_POD = 'kubecnfm-dry-run';

/** The object as its authors would send it: what they have set, without what Kubernetes has filled in. */
export function draftOf({ object, recorded }: LiveObject, applied: Applied | undefined): AnyObject {
  const { apiVersion, kind, metadata } = object;
  const declared = applied?.ref.apiVersion === apiVersion ? applied.declared : undefined;
  const hasManifest = declared ?? recorded.managers?.some(({ name }) => name === 'last-applied');
  const authors = (recorded.managers ?? []).filter(
    ({ sort }) => sort !== 'kubernetes' && !(hasManifest && sort === 'defaults'),
  );
  // Fields that were set at another API version may have other names at this one.
  const comparable = authors.every((author) => (author.apiVersion ?? apiVersion) === apiVersion);
  const sets = [...(declared ? [declared] : []), ...authors.map(({ fields }) => fields)];
  const whole = withoutBookkeeping(object);
  // The server fills nothing into a CRD's schema, which is most of a platform's fields.
  const schema = kindOf(object) === kindOf(CRDS) ? SCHEMA_FIELD : undefined;
  const draft = (declared || (comparable && sets.length) ? pick(whole, sets, schema) : whole) as Partial<AnyObject>;
  const own = { ...draft.metadata, name: metadata.name, namespace: metadata.namespace, ownerReferences: undefined };
  delete own.annotations?.[LAST_APPLIED];
  return { ...draft, apiVersion, kind, metadata: own };
}

/** Gives up the addresses and ports that the original holds. */
export function withoutAllocations(draft: AnyObject): AnyObject {
  if (kindOf(draft) !== kindOf(SERVICES) || !isRecord(draft.spec)) return draft;
  const { clusterIP, ports } = draft.spec as { clusterIP?: string; ports?: object[] };
  const addresses = clusterIP === 'None' ? {} : { clusterIP: undefined, clusterIPs: undefined };
  const free = { healthCheckNodePort: undefined, ports: ports?.map((port) => ({ ...port, nodePort: undefined })) };
  return { ...draft, spec: { ...draft.spec, ...addresses, ...free } };
}

/** Descriptions are most of a large definition, and half of what it costs a server to judge it. */
export function withoutProse(draft: AnyObject): AnyObject {
  if (kindOf(draft) !== kindOf(CRDS) || !isLarge(draft)) return draft;
  // In a default or an example, a `description` is data, and has no `type` beside it.
  function unlessProse(this: { type?: unknown }, key: string, value: unknown): unknown {
    return key === 'description' && typeof value === 'string' && typeof this.type === 'string' ? 'omitted' : value;
  }
  return JSON.parse(JSON.stringify(draft, unlessProse)) as AnyObject;
}

export interface PodDraft {
  /** Where the pod's `spec` lies in the object. */
  path: string;
  pod: AnyObject;
}

interface Container {
  image?: string;
  volumeMounts?: { name?: string }[];
  volumeDevices?: { name?: string }[];
}

/** A pod from each template in the object. A template is known by its list of containers, wherever that is. */
export function podsOf(object: AnyObject): PodDraft[] {
  if (kindOf(object) === kindOf(PODS)) return [];
  const search = (value: unknown, path: Segment[], parent?: Record<string, unknown>): PodDraft[] => {
    if (Array.isArray(value)) return value.flatMap((item, index) => search(item, [...path, { index, item: {} }]));
    if (!isRecord(value)) return [];
    if (!Array.isArray(value.containers) || value.containers.length === 0 || !value.containers.every(isRecord))
      return Object.entries(value).flatMap(([key, item]) => search(item, [...path, key], value));
    const { labels, annotations } = path.length > 1 && isRecord(parent?.metadata) ? parent.metadata : {};
    const metadata = { name: DRAFT_POD, namespace: object.metadata.namespace ?? 'default', labels, annotations };
    const pod = { apiVersion: PODS.apiVersion, kind: PODS.kind, metadata, spec: completed(value) };
    return [{ path: formatPath(path), pod: pod as AnyObject }];
  };
  return search(object, []);
}

/** Adds what a controller would: the claims of a StatefulSet, and the image that an operator chooses itself. */
function completed(spec: Record<string, unknown>): object {
  const listed = <T>(value: unknown): T[] => (Array.isArray(value) ? (value.filter(isRecord) as T[]) : []);
  const volumes = listed<{ name?: string }>(spec.volumes);
  const used = [...listed<Container>(spec.containers), ...listed<Container>(spec.initContainers)]
    .flatMap(({ volumeMounts, volumeDevices }) => [
      ...listed<{ name?: string }>(volumeMounts),
      ...listed<{ name?: string }>(volumeDevices),
    ])
    .map(({ name }) => name);
  const claims = [...new Set(used)]
    .filter((name) => !volumes.some((volume) => volume.name === name))
    .map((name) => ({ name, persistentVolumeClaim: { claimName: DRAFT_POD } }));
  return {
    ...spec,
    containers: listed<Container>(spec.containers).map((container) => ({
      image: 'example.invalid/none:0',
      ...container,
    })),
    ...(claims.length > 0 && { volumes: [...volumes, ...claims] }),
  };
}
