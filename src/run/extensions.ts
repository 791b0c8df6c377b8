import { InputError, messageOf } from '../errors.js';
import type { ActionDefinition } from '../plan/action.js';
import type { OwnActionDefinition } from '../plan/ownAction.js';
import type { OwnProviderDefinition } from '../providers/own.js';
import type { ProviderDefinition } from '../providers/provider.js';
import type { ResolvedSettings } from '../settings/resolve.js';

export interface Extensions {
  /** Keyed by their words, such as `verify ingress answers`. */
  actions?: Record<string, OwnActionDefinition>;
  providers?: Record<string, OwnProviderDefinition>;
}

interface Completed {
  actions?: Record<string, ActionDefinition>;
  providers?: Record<string, ProviderDefinition>;
}

/** The actions and providers of the module that the settings name, and those that a caller passes. */
export async function loadExtensions(passed: Extensions, { given }: ResolvedSettings): Promise<Completed> {
  if (!given.extensions && !passed.actions && !passed.providers) return {};
  const [{ importExtensions }, { completeAction }, { completeDefinition }] = await Promise.all([
    import('./extensionModule.js'),
    import('../plan/ownAction.js'),
    import('../providers/own.js'),
  ]);
  const file = given.extensions?.value;
  const imported = file ? await importExtensions(file) : {};
  const each = <From, To>(all: Record<string, From>, complete: (one: From) => To): Record<string, To> =>
    Object.fromEntries(
      Object.entries(all).map(([name, one]) => {
        try {
          return [name, complete(one)];
        } catch (error) {
          throw new InputError(`"${name}" cannot be defined: ${messageOf(error)}`, file);
        }
      }),
    );
  return {
    actions: each({ ...imported.actions, ...passed.actions }, completeAction),
    providers: each({ ...imported.providers, ...passed.providers }, completeDefinition),
  };
}
