import type { Journal } from './journal.js';

/** Names something that one step learns and a later one needs. */
export interface Fact<T> {
  name: string;
  initial: T;
}

export function defineFact<T>(name: string, initial: T): Fact<T> {
  return { name, initial };
}

/**
 * What a run knows about its cluster. Every change is journalled, and a kept cluster's facts are handed to the next
 * command that works on it. Values are JSON and hold no secret.
 */
export class Facts {
  private readonly values: Map<string, unknown>;

  constructor(
    private readonly journal: Pick<Journal, 'emit'>,
    known: Record<string, unknown> = {},
  ) {
    this.values = new Map(Object.entries(known));
  }

  get<T>(fact: Fact<T>): T {
    return this.values.has(fact.name) ? (this.values.get(fact.name) as T) : fact.initial;
  }

  set<T>(fact: Fact<T>, value: T): void {
    this.values.set(fact.name, value);
    this.journal.emit({ type: 'fact', name: fact.name, value });
  }

  all(): Record<string, unknown> {
    return Object.fromEntries(this.values);
  }
}
