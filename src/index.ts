/// <reference types="node" preserve="true" />
import type * as z from 'zod';
import type { OwnActionDefinition } from './plan/ownAction.js';
import type { OwnProviderDefinition } from './providers/own.js';

// These two only carry types. The command that loads a module completes its definitions, because the module may
// import another copy of this package, whose errors the command would not recognise.

export function defineAction<Shape extends z.ZodRawShape = Record<never, never>, Planned = undefined>(
  definition: OwnActionDefinition<Shape, Planned>,
): OwnActionDefinition<Shape, Planned> {
  return definition;
}

export function defineProvider(definition: OwnProviderDefinition): OwnProviderDefinition {
  return definition;
}

export { runPlan } from './run/runPlan.js';

export type { Outcome, Step } from './executor/step.js';
export type { Check, Finding, JournalEvent, Observed } from './journal/events.js';
export type { ActionContext } from './plan/action.js';
export type { OwnActionDefinition as ActionDefinition } from './plan/ownAction.js';
export type { OwnProvider as Provider, OwnProviderDefinition as ProviderDefinition } from './providers/own.js';
export type { ProviderContext } from './providers/provider.js';
export type { Release } from './releases/release.js';
export type { Report } from './report/report.js';
export type { RunResult } from './run/run.js';
export type { RunOptions } from './run/runPlan.js';
