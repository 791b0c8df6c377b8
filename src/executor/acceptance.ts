import type { Finding, ObjectRef } from '../journal/events.js';

/** A known finding that may stand. Every field that is given must match; `*` stands for any text. */
export interface AcceptEntry {
  kind: string;
  object?: Partial<ObjectRef>;
  path?: string;
  step?: string;
  reason: string;
  /** The file and line of the entry. */
  where: string;
}

export class Acceptance {
  private readonly used = new Set<AcceptEntry>();

  constructor(private readonly entries: readonly AcceptEntry[] = []) {}

  apply(finding: Finding): Finding {
    const matching = this.entries.filter((entry) => matches(entry, finding));
    for (const entry of matching) this.used.add(entry);
    return matching[0] ? { ...finding, accepted: { reason: matching[0].reason } } : finding;
  }

  unused(): AcceptEntry[] {
    return this.entries.filter((entry) => !this.used.has(entry));
  }
}

function matches(entry: AcceptEntry, finding: Finding): boolean {
  const objectFields = Object.entries(entry.object ?? {}) as [keyof ObjectRef, string][];
  return (
    entry.kind === finding.kind &&
    fits(entry.path, finding.path) &&
    fits(entry.step, finding.step) &&
    objectFields.every(([field, wanted]) => fits(wanted, finding.object?.[field]))
  );
}

function fits(wanted: string | undefined, actual: string | undefined): boolean {
  if (wanted === undefined) return true;
  const parts = wanted.split('*').map((part) => part.replace(/[^\w]/g, '\\$&'));
  return actual !== undefined && new RegExp(`^${parts.join('.*')}$`, 's').test(actual);
}
