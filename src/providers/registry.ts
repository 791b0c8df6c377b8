import { PROVIDER_MODULES } from '../catalog.js';
import { InputError } from '../errors.js';
import { didYouMean } from '../input/nearest.js';
import type { ProviderDefinition } from './provider.js';

const BUILT_IN = new Map(Object.entries(PROVIDER_MODULES).map(([path, load]) => [path.split('/')[2] ?? '', load]));

/** The providers: every folder here with an index file, and the user's own. */
export class Providers {
  constructor(private readonly own: Readonly<Record<string, ProviderDefinition>> = {}) {}

  names(): string[] {
    return [...new Set([...BUILT_IN.keys(), ...Object.keys(this.own)])].sort();
  }

  async load(name: string, where?: string): Promise<ProviderDefinition> {
    if (Object.hasOwn(this.own, name)) return this.own[name] as ProviderDefinition;
    const load = BUILT_IN.get(name);
    if (!load) throw new InputError(`unknown provider "${name}"${didYouMean(name, this.names())}`, where);
    return (await load()).default as ProviderDefinition;
  }
}
