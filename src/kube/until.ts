import type { Step } from '../executor/step.js';
import { abortable, withScope } from '../executor/time.js';
import { summarize } from '../input/quote.js';
import type { Kube } from './client.js';
import type { KubeObject, Named, Resource } from './types.js';
import { Mirror, type Query } from './watch.js';

export type Waiting = Pick<Step, 'signal' | 'waiting'>;

/** Each query may name its own client, so that one wait can span a management and a workload cluster. */
export type Queries = Record<string, Query & { kube?: Kube }>;

export type Seen<Q extends Queries> = { [Name in keyof Q]: Q[Name] extends Query<infer T> ? T[] : never };

/**
 * Watches some collections until `judge` names no problem, and resolves with what it saw then. The problems are what
 * the step reports while it waits and when it times out. `judge` may throw to end the wait at once, and is never shown
 * a copy that is known to be out of date.
 */
export function until<Q extends Queries>(
  kube: Kube,
  step: Waiting,
  queries: Q,
  judge: (seen: Seen<Q>) => string[],
): Promise<Seen<Q>> {
  return withScope([step.signal], ({ signal }) => {
    const verdict = new Promise<Seen<Q>>((resolve, reject) => {
      let scheduled = false;
      const decide = (): void => {
        scheduled = false;
        if (signal.aborted) return;
        const stale = mirrors.flatMap(([, mirror]) => mirror.stale ?? []);
        if (stale.length) return step.waiting(summarize([...new Set(stale)]));
        const seen = Object.fromEntries(mirrors.map(([name, mirror]) => [name, mirror.items()])) as Seen<Q>;
        const problems = judge(seen);
        if (problems.length) step.waiting(summarize(problems));
        else resolve(seen);
      };
      // One judgement for each burst of events, so that a large collection is not walked once for every event.
      const onUpdate = (): void => {
        if (!scheduled) new Promise((next) => setImmediate(next)).then(decide).catch(reject);
        scheduled = true;
      };
      const mirrors = Object.entries(queries).map(
        ([name, query]) => [name, new Mirror(query.kube ?? kube, query, { onUpdate })] as const,
      );
      for (const [, mirror] of mirrors) mirror.run(signal).catch(reject);
      if (mirrors.length === 0) onUpdate();
    });
    return abortable(verdict, signal);
  });
}

/** A query for one object, which is then seen as a list of one or none. */
export function one<T extends KubeObject>(resource: Resource<T>, { name, namespace }: Named): Query<T> {
  return { resource, namespace, fieldSelector: `metadata.name=${name.replace(/[\\,=]/g, '\\$&')}` };
}
