import { isDeepStrictEqual } from 'node:util';
import { differences, formatPath, isZero, leavesOf, valueAt } from '../../kube/fields.js';
import type { ServedResource } from '../../kube/discovery.js';
import { CRDS, type CustomResourceDefinition, PODS } from '../../kube/resources.js';
import { type AnyObject, kindOf, type Resource } from '../../kube/types.js';
import { appliedByKey } from '../../workloads/applied.js';
import { defineCollector } from '../collector.js';
import { draftOf, podsOf, withoutAllocations, withoutProse } from '../dryRuns/drafts.js';
import { type Answer, DryRuns } from '../dryRuns/dryRun.js';
import { contentOf } from '../state/recordedObject.js';

/** What the server would make of a new object. The lists are missing where it accepts one but does not show it. */
export interface Creation extends Answer {
  /** The paths of the fields that it would not keep. */
  dropped?: string[];
  /** What it would fill in, by path. */
  filled?: Record<string, unknown>;
  /** The paths among those whose value is no default, since it is another for each object, as an address is. */
  varying?: string[];
}

export interface Creations {
  object?: Creation;
  /** By the path of each template's `spec`. */
  pods: Record<string, Creation>;
}

/** Whether each of the user's objects could be created anew, and a pod from each pod template, whoever's it is. */
export const CREATIONS = defineCollector<Record<string, Creations>>({
  name: 'creations',
  async observe(context) {
    const [dryRuns, applied] = [await DryRuns.open(context), appliedByKey(context.run.facts)];
    return dryRuns.ofEach(async (subject) => {
      const { key, recorded, object, resource } = subject;
      const earlier = context.earlier?.[key];
      const creations: Creations = { pods: {} };
      if (recorded.origin === 'user' && !recorded.series) {
        const draft = withoutAllocations(draftOf({ ...subject, object: withoutProse(object) }, applied.get(key)));
        creations.object = await settled(() => createTwin(dryRuns, resource, draft, recorded.content), earlier?.object);
      }
      for (const { path, pod } of podsOf(object)) {
        const create = async (): Promise<Creation> => {
          const { answer, result } = await dryRuns.ask(pod, (options) =>
            dryRuns.kube.create(PODS as Resource<never>, pod, options),
          );
          return { ...answer, ...(result && treatment(dryRuns, pod, result)) };
        };
        creations.pods[path] = await settled(create, earlier?.pods[path]);
      }
      return creations;
    });
  },
});

/** Only another name gets to see the result. Some kinds allow no other, and their own name still gets the judgement. */
async function createTwin(
  dryRuns: DryRuns,
  resource: ServedResource,
  draft: AnyObject,
  original: unknown,
): Promise<Creation> {
  const { kube } = dryRuns;
  const { twin, name, twinName } = twinOf(draft);
  const namedByRule = resource.apiVersion.startsWith('apiregistration.k8s.io/');
  // For five seconds after a definition is made, the server holds up each create by two. It does not hold up an apply.
  const first = namedByRule
    ? undefined
    : await dryRuns.ask(twin, (options) =>
        dryRuns.isCustom(resource)
          ? kube.applyServerSide(resource, twin, options)
          : kube.create(resource, twin, options),
      );
  if (!first?.result) return (await dryRuns.ask(draft, (options) => kube.create(resource, draft, options))).answer;
  const renamed = <T>(value: T): T => replacedIn(value, twinName, name);
  return {
    ...renamed(first.answer),
    ...treatment(dryRuns, draft, renamed(first.result), original),
  };
}

function replacedIn<T>(value: T, sought: string | RegExp, text: string): T {
  return JSON.parse(JSON.stringify(value).replaceAll(sought, () => JSON.stringify(text).slice(1, -1))) as T;
}

/** The same object under another name, in which `twinName` stands for `name`. */
function twinOf(draft: AnyObject): { twin: AnyObject; name: string; twinName: string } {
  const mark = 'kcnfm0dry';
  const { metadata } = draft;
  if (kindOf(draft) === kindOf(CRDS)) {
    // A definition's name ends in its group.
    const spec = draft.spec as CustomResourceDefinition['spec'];
    const group = `${mark}.${spec.group}`;
    const name = metadata.name.replace('.', `.${mark}.`);
    return {
      twin: { ...draft, metadata: { ...metadata, name }, spec: { ...spec, group } },
      name: spec.group,
      twinName: group,
    };
  }
  // As long as the name where that can be, since some kinds limit its length.
  const twinName = `${metadata.name.length > 40 ? metadata.name.slice(0, -mark.length) : metadata.name}${mark}`;
  return { twin: { ...draft, metadata: { ...metadata, name: twinName } }, name: metadata.name, twinName };
}

function treatment(
  { fingerprinter }: DryRuns,
  sent: AnyObject,
  result: AnyObject,
  original?: unknown,
): Partial<Creation> {
  // The volume of a pod's token gets a new name each time.
  const steady = result.kind === PODS.kind ? replacedIn(result, /kube-api-access-\w{5}/g, 'kube-api-access') : result;
  const [draft, made] = [contentOf(sent, fingerprinter), contentOf(steady, fingerprinter)];
  const dropped = differences(draft, made).filter(({ before, after }) => after === undefined && !isZero(before));
  const filled = differences(made, draft).flatMap(({ path, before }) => leavesOf(before, path));
  const varying = filled.filter(([path, value]) => {
    const held = valueAt(original, path);
    return (held !== undefined && !isDeepStrictEqual(held, value)) || /^\d{4}-\d\d-\d\dT/.test(String(value));
  });
  return {
    dropped: dropped.map(({ path }) => formatPath(path)),
    filled: Object.fromEntries(filled.map(([path, value]) => [formatPath(path), value])),
    varying: varying.map(([path]) => formatPath(path)),
  };
}

/** Asks once more where a value is not as it was, to tell a new default from a value that is never the same twice. */
async function settled(create: () => Promise<Creation>, earlier: Creation | undefined): Promise<Creation> {
  const first = await create();
  const differing = (other: Creation | undefined): string[] =>
    Object.entries(other?.filled ?? {}).flatMap(([path, value]) =>
      first.filled?.[path] === undefined || isDeepStrictEqual(first.filled[path], value) ? [] : path,
    );
  if (differing(earlier).every((path) => earlier?.varying?.includes(path))) return first;
  const unsteady = differing(await create());
  return { ...first, filled: { ...first.filled, ...Object.fromEntries(unsteady.map((path) => [path, VARIES])) } };
}

export const VARIES = 'another each time';
