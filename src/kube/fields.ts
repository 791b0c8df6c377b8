import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '../base/isRecord.js';
import type { AnyObject } from './types.js';

/** A key of a map, or an item of a list together with the scalar fields that may identify it. */
export type Segment = string | { index: number; item: Record<string, unknown> };

/** A set of fields, in the format of `managedFields`. A node without children covers everything below it. */
export interface FieldSet {
  [key: string]: FieldSet;
}

export interface Difference {
  path: Segment[];
  before: unknown;
  /** Undefined if the field is gone. */
  after: unknown;
}

export function formatPath(path: readonly Segment[]): string {
  const parts = path.map((segment) => {
    if (typeof segment !== 'string') return `[${segment.index}]`;
    return /^[\w-]+$/.test(segment) ? `.${segment}` : `[${JSON.stringify(segment)}]`;
  });
  return parts.join('').replace(/^\./, '');
}

/** What `before` has that `after` lacks or has otherwise. Additions are no difference. */
export function differences(before: unknown, after: unknown): Difference[] {
  const [found, path]: [Difference[], Segment[]] = [[], []];
  const compareAt = (segment: Segment, was: unknown, parent: unknown): void => {
    path.push(segment);
    compare(was, child(parent, segment));
    path.pop();
  };
  const compare = (was: unknown, now: unknown): void => {
    if (was === null || was === undefined || was === now) return;
    if (isRecord(was) && isRecord(now)) for (const key of Object.keys(was)) compareAt(key, was[key], now);
    else if (isObjectList(was) && Array.isArray(now))
      for (const [segment, item] of segmentsOf(was)) compareAt(segment, item, now);
    else if (!isDeepStrictEqual(was, now)) found.push({ path: [...path], before: was, after: now ?? undefined });
  };
  compare(before, after);
  return found;
}

export function valueAt(value: unknown, path: readonly Segment[]): unknown {
  return path.reduce(child, value) ?? undefined;
}

/** The fields that a manifest sets, without their values. */
function fieldSetOf(value: unknown): FieldSet {
  if (isObjectList(value)) {
    const keyOf = ({ index, item }: Exclude<Segment, string>): string =>
      item.name === undefined ? `i:${index}` : `k:${JSON.stringify({ name: item.name })}`;
    return Object.fromEntries(segmentsOf(value).map(([segment, item]) => [keyOf(segment), fieldSetOf(item)]));
  }
  if (!isRecord(value)) return {};
  const set = Object.entries(value).filter(([, item]) => item !== null);
  return set.length ? Object.fromEntries(set.map(([key, item]) => [`f:${key}`, fieldSetOf(item)])) : { '.': {} };
}

/** `whole` if the set has the field and all below it, `part` if only some of what is below it. */
export function coverage(set: FieldSet, path: readonly Segment[]): 'whole' | 'part' | undefined {
  let node: FieldSet | undefined = set;
  for (const segment of path) {
    node = below(node, segment);
    if (!node) return undefined;
    if (isWhole(node)) return 'whole';
  }
  return 'part';
}

// `v:` entries are the members of a list of scalars, which is compared as one value.
function isWhole(node: FieldSet): boolean {
  return Object.keys(node).every((key, _, keys) => key.startsWith('v:') || (key === '.' && keys.length > 1));
}

function below(node: FieldSet, segment: Segment): FieldSet | undefined {
  if (typeof segment === 'string') return node[`f:${segment}`];
  const { index, item } = segment;
  const identifies = (key: string): boolean =>
    key.startsWith('k:') &&
    Object.entries(JSON.parse(key.slice(2)) as object).every(([field, value]) => item[field] === value);
  return node[Object.keys(node).find(identifies) ?? `i:${index}`];
}

function isObjectList(value: unknown): value is Record<string, unknown>[] {
  return Array.isArray(value) && value.length > 0 && value.every(isRecord);
}

// Items are told apart by name where their names are unique, so that an inserted item does not shift the others.
function segmentsOf(list: Record<string, unknown>[]): [Exclude<Segment, string>, Record<string, unknown>][] {
  const named = new Set(list.map(({ name }) => name).filter((name) => typeof name === 'string')).size === list.length;
  return list.map((whole, index) => {
    const scalars = Object.entries(whole).filter(
      ([key, value]) => typeof value !== 'object' && (named || key !== 'name'),
    );
    return [{ index, item: Object.fromEntries(scalars) }, whole];
  });
}

function child(value: unknown, segment: Segment): unknown {
  if (typeof segment === 'string') return isRecord(value) && Object.hasOwn(value, segment) ? value[segment] : undefined;
  if (!Array.isArray(value)) return undefined;
  const { name } = segment.item;
  return name === undefined ? value[segment.index] : value.find((item) => isRecord(item) && item.name === name);
}

export function declaredFields(manifest: AnyObject): FieldSet {
  const { stringData, ...rest } = manifest;
  return fieldSetOf(stringData ? { ...rest, data: { ...(rest.data as object), ...stringData } } : manifest);
}

/** The part of a value that any of these sets has. A field with the name `indivisible` is taken whole or not at all. */
export function pick(value: unknown, sets: readonly FieldSet[], indivisible?: string): unknown {
  if (sets.length === 0) return undefined;
  const pickAt = (segment: Segment, item: unknown): unknown => {
    const holding = sets.flatMap((set) => below(set, segment) ?? []);
    const isTakenWhole = holding.some((node) => segment === indivisible || isWhole(node));
    return isTakenWhole ? item : pick(item, holding, indivisible);
  };
  if (isObjectList(value)) return segmentsOf(value).flatMap(([segment, item]) => pickAt(segment, item) ?? []);
  if (!isRecord(value)) return value;
  const kept = Object.entries(value).map(([key, item]) => [key, pickAt(key, item)] as const);
  return Object.fromEntries(kept.filter(([, item]) => item !== undefined));
}

/** The values inside a value that have no fields of their own. Empty ones are left out. */
export function leavesOf(value: unknown, path: Segment[] = []): [Segment[], unknown][] {
  if (isObjectList(value)) return segmentsOf(value).flatMap(([segment, item]) => leavesOf(item, [...path, segment]));
  if (isRecord(value)) return Object.entries(value).flatMap(([key, item]) => leavesOf(item, [...path, key]));
  return value === null || isDeepStrictEqual(value, []) ? [] : [[path, value]];
}

/** A server leaves out what equals the zero value of its type, which loses nothing. */
export function isZero(value: unknown): boolean {
  if (Array.isArray(value)) return value.length === 0;
  return isRecord(value) ? Object.values(value).every(isZero) : !value;
}

/** What `after` has that `before` lacks. */
export function additions(before: unknown, after: unknown): Difference[] {
  return differences(after, before).flatMap(({ path, before: added, after: old }) =>
    old === undefined ? { path, before: undefined, after: added } : [],
  );
}

/** Whether one of two formatted paths is the other, or lies below it. */
export function overlap(a: string, b: string): boolean {
  const [short, long] = a.length < b.length ? [a, b] : [b, a];
  return long.startsWith(short) && /^($|[.[])/.test(long.slice(short.length));
}
