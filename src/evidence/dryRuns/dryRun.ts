import { CRDS } from '../../kube/resources.js';
import { perRun } from '../../action/perRun.js';
import { messageOf } from '../../base/errors.js';
import { Refusal } from '../../executor/failure.js';
import { isAlreadyExists, statusOf } from '../../kube/apiError.js';
import type { Kube, WriteOptions } from '../../kube/client.js';
import { mapConcurrently } from '../../kube/concurrently.js';
import type { ServedResource } from '../../kube/discovery.js';
import { type AnyObject, kindOf } from '../../kube/types.js';
import { appliedByKey } from '../../workloads/applied.js';
import type { ObserveContext } from '../collector.js';
import { fingerprinterOf } from '../read.js';
import type { Reading } from '../state/capture.js';
import type { Fingerprinter } from '../state/fingerprint.js';
import type { RecordedObject } from '../state/recordedObject.js';
import { LargeObjectQueue } from './largeObjects.js';
import { lookalikes } from './lookalikes.js';

/** What a server says that it would do with a write. */
export interface Answer {
  /** `untried`: it was not the server's judgement of the object, as when the credentials do not allow the write. */
  status: 'accepted' | 'refused' | 'unanswered' | 'untried';
  words?: string;
  warnings?: string[];
}

/** An object that the server is asked about. */
export interface LiveObject {
  key: string;
  recorded: RecordedObject;
  object: AnyObject;
  resource: ServedResource;
}

/** What all collectors of one reading share. */
interface Subjects {
  /** The keys of its live objects, with lookalikes together. */
  groups: string[][];
  /** Each collector asks for the CRDs, and parsing them is much of a platform's reading. */
  definitions: Map<string, LiveObject>;
}

const MOST_ATTEMPTS = 3;

const queueOf = perRun(() => new LargeObjectQueue());
const subjectsOf = new WeakMap<Reading, Subjects>();

export class DryRuns {
  private constructor(
    readonly kube: Kube,
    readonly reading: Reading,
    readonly fingerprinter: Fingerprinter,
    private readonly queue: LargeObjectQueue,
    private readonly subjects: Subjects,
  ) {}

  static async open(context: ObserveContext): Promise<DryRuns> {
    const { reading, run } = context;
    const applied = appliedByKey(run.facts);
    // An object with two manifests has more to it than the reading shows.
    const standsAlone = (key: string): boolean => applied.get(key)?.superseded === true;
    // The largest go first, or a processor would idle while the server works on the last of them.
    const sizeOf = ([first = '']: string[]): number => reading.live.get(first)?.length ?? 0;
    const subjects = subjectsOf.get(reading) ?? {
      groups: lookalikes(reading, standsAlone).sort((a, b) => sizeOf(b) - sizeOf(a)),
      definitions: new Map(),
    };
    subjectsOf.set(reading, subjects);
    return new DryRuns(await context.kube(), reading, fingerprinterOf(context), queueOf(run), subjects);
  }

  /** Gathers what `work` finds out about each of the reading's live objects, by key. */
  async ofEach<T>(work: (subject: LiveObject) => Promise<T | undefined>): Promise<Record<string, T>> {
    const { state } = this.reading;
    const found: Record<string, T> = {};
    const examine = async (key: string): Promise<void> => {
      const subject = this.subject(key);
      const result = subject && (await work(subject));
      if (result) found[key] = result;
    };
    const doubtful = await mapConcurrently(this.subjects.groups, async ([first = '', ...others]) => {
      await examine(first);
      const result = found[first];
      if (result && others.length > 0 && !holdsForLookalikes(result, state.get(first)?.ref.name ?? '')) return others;
      if (result) for (const key of others) found[key] = result;
      return [];
    });
    await mapConcurrently(doubtful.flat(), examine);
    return found;
  }

  subject(key: string): LiveObject | undefined {
    const { definitions } = this.subjects;
    if (definitions.has(key)) return definitions.get(key);
    const [recorded, text = ''] = [this.reading.state.get(key), this.reading.live.get(key)];
    const resource = recorded && this.resourceAt(recorded.ref);
    const subject = resource && { key, recorded, resource, object: JSON.parse(text) as AnyObject };
    if (subject && kindOf(subject.resource) === kindOf(CRDS)) definitions.set(key, subject);
    return subject;
  }

  resourceAt(type: { apiVersion: string; kind: string }): ServedResource | undefined {
    return this.reading.resources.find(({ apiVersion, kind }) => kind === type.kind && apiVersion === type.apiVersion);
  }

  isCustom(resource: ServedResource): boolean {
    return this.reading.state.summary.customKinds.includes(kindOf(resource));
  }

  /** `about` is what is sent, so that its secrets can be kept out of the server's words. */
  async ask(
    about: AnyObject,
    send: (options: WriteOptions) => Promise<AnyObject>,
  ): Promise<{ answer: Answer; result?: AnyObject }> {
    // Another server may pay no heed to `dryRun`, and would then really write.
    if (this.reading.state.summary.aggregated.includes(about.apiVersion)) return { answer: { status: 'untried' } };
    const said = new Set<string>();
    const scrub = (words: string): string => this.fingerprinter.scrub(words, about);
    const answer = (status: Answer['status'], words?: string): Answer => ({
      status,
      words: words && scrub(words),
      warnings: said.size ? [...said].map(scrub) : undefined,
    });
    for (let attempt = 1; ; attempt++) {
      try {
        const result = await this.queue.inTurn(about, () =>
          send({ dryRun: true, onWarning: (warning) => said.add(warning) }),
        );
        return { answer: answer('accepted'), result };
      } catch (error) {
        this.kube.signal?.throwIfAborted();
        const status = judgementIn(error, attempt === MOST_ATTEMPTS);
        if (status)
          return {
            answer: answer(status, status === 'accepted' ? undefined : (statusOf(error)?.message ?? messageOf(error))),
          };
      }
    }
  }
}

/** Only a plain acceptance is taken on trust. */
function holdsForLookalikes(result: unknown, name: string): boolean {
  const text = JSON.stringify(result);
  return !/"status":"(?!accepted")|"warnings":/.test(text) && !text.includes(name);
}

/** Nothing if it is worth asking again. */
function judgementIn(error: unknown, isLast: boolean): Answer['status'] | undefined {
  const { code, message = '' } = statusOf(error) ?? {};
  // Names and quotas are looked at last, and the object itself is what takes them up.
  if (isAlreadyExists(error) || /exceeded quota: /.test(message)) return 'accepted';
  if (/not yet ready to handle request|status unknown for quota/.test(message))
    return isLast ? 'unanswered' : undefined;
  if (/does not support dry run/.test(message)) return 'untried';
  if (error instanceof Refusal) return 'refused';
  if (code === 403 || code === 404 || code === 405) return 'untried';
  if (!isLast) return undefined;
  // A webhook that cannot be called, or an object that cannot be converted, rejects every write with a 500.
  return code === 500 && !/^etcdserver: |^rpc error: /.test(message) ? 'refused' : 'unanswered';
}
