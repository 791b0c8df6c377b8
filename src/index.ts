export { defineAction } from './plan/action.js';
export { defineProvider } from './providers/provider.js';
export { runPlan } from './run/runPlan.js';

export type { Outcome, Step } from './executor/step.js';
export type { Check, Finding, JournalEvent, Observed } from './journal/events.js';
export type { ActionContext, ActionDefinition } from './plan/action.js';
export type { Provider, ProviderContext, ProviderDefinition } from './providers/provider.js';
export type { Release } from './releases/release.js';
export type { Report } from './report/report.js';
export type { RunResult } from './run/run.js';
export type { RunOptions } from './run/runPlan.js';
