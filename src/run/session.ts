import { randomBytes } from 'node:crypto';
import { newController } from '../executor/time.js';
import { Facts } from '../journal/facts.js';
import { Journal } from '../journal/journal.js';
import { Actions } from '../plan/actions.js';
import { completePlan } from '../plan/completion.js';
import type { Plan } from '../plan/load.js';
import { createsCluster } from '../plan/resolve.js';
import { generateId } from '../providers/clusterId.js';
import type { Provider, ProviderDefinition } from '../providers/provider.js';
import { Providers } from '../providers/registry.js';
import { type GivenSettings, type ResolvedSettings, resolveSettings } from '../settings/resolve.js';
import { SETTING_NAMES, SETTINGS } from '../settings/table.js';
import { looksSecret, Variables, type VariableSources } from '../settings/variables.js';
import { type Extensions, loadExtensions } from './extensions.js';
import { ClusterMemory } from './memory.js';
import type { Resumption } from './resume.js';

export type { Extensions };

/** Where a command's settings come from. */
export interface Sources extends VariableSources, Extensions {
  flags?: GivenSettings;
  /** `awscnfm` has another default provider. */
  program?: string;
}

/** A plan with its settings and its provider. Opening one reaches nothing and creates nothing. */
export interface Session {
  program: string;
  plan: Plan;
  runId: string;
  clusterId: string;
  settings: ResolvedSettings;
  variables: Variables;
  actions: Actions;
  definition: ProviderDefinition;
  provider: Provider;
  journal: Journal;
  facts: Facts;
  memory: ClusterMemory;
  fault: AbortSignal;
  fail: (reason: Error) => void;
  resumption?: Resumption;
  /** The sum of the plan's deadlines, once it is resolved. */
  budget: { milliseconds: number };
}

export interface Environment {
  settings: ResolvedSettings;
  variables: Variables;
  actions: Actions;
  providers: Providers;
}

/** The settings, actions and providers of a command, with a plan's defaults if it has a plan. */
export async function openEnvironment(sources: Sources, planDefaults: GivenSettings = {}): Promise<Environment> {
  const variables = new Variables(sources);
  const ofProgram = sources.program === 'awscnfm' ? { provider: { value: 'giantswarm', where: 'awscnfm' } } : {};
  const settings = resolveSettings({ flags: sources.flags, variables, defaults: { ...ofProgram, ...planDefaults } });
  const own = await loadExtensions(sources, settings);
  return { settings, variables, actions: new Actions(own.actions), providers: new Providers(own.providers) };
}

export async function openSession(written: Plan, sources: Sources, resumption?: Resumption): Promise<Session> {
  const { settings, variables, actions, providers } = await openEnvironment(sources, written.defaults);
  const { values, given } = settings;
  const definition = await providers.load(values.provider, given.provider?.where);
  const plan = completePlan(written, settings);
  const clusterId = values.tenantCluster ?? generateId();
  const runId = resumption?.header.runId ?? newRunId(plan.name);
  const journal = new Journal();
  const hideSecret = (secret: string): void => journal.redactor.add(secret);
  for (const name of SETTING_NAMES) if (SETTINGS[name].secret) hideSecret(given[name]?.value ?? '');
  const memory = new ClusterMemory(values, clusterId);
  const facts = new Facts(journal, resumption?.facts ?? (createsCluster(plan) ? {} : memory.read()));
  const fault = newController();
  const fail = (reason: Error): void => fault.abort(reason);
  const budget = { milliseconds: 0 };
  const provider = definition.open({
    settings: values,
    clusterId,
    runId,
    lease: { keep: values.keep, expiresAt: () => new Date(Date.now() + budget.milliseconds) },
    facts,
    variable: (name) => {
      const value = variables.use(name);
      if (value !== undefined && looksSecret(name)) hideSecret(value);
      return value;
    },
    hideSecret,
    fail,
  });
  const program = sources.program ?? 'kubecnfm';
  return {
    program,
    plan,
    runId,
    clusterId,
    settings,
    variables,
    actions,
    definition,
    provider,
    journal,
    facts,
    memory,
    fault: fault.signal,
    fail,
    resumption,
    budget,
  };
}

// Sorts by time, and is short and plain enough to be the value of a Kubernetes label.
function newRunId(plan: string): string {
  const time = new Date().toISOString().replace(/[-:]|\.\d+/g, '');
  return `${time}-${plan.slice(0, 36)}-${randomBytes(3).toString('hex')}`;
}
