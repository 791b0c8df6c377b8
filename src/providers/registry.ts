import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { InputError } from '../errors.js';
import { didYouMean } from '../input/nearest.js';
import { codeExtension, codeRoot } from '../paths.js';
import type { ProviderDefinition } from './provider.js';

const folder = join(codeRoot, 'src', 'providers');
const entryOf = (name: string): string => join(folder, name, `index${codeExtension}`);

/** The providers: every folder here with an index file, and the user's own. */
export class Providers {
  constructor(private readonly own: Readonly<Record<string, ProviderDefinition>> = {}) {}

  names(): string[] {
    return [
      ...new Set([...readdirSync(folder).filter((name) => existsSync(entryOf(name))), ...Object.keys(this.own)]),
    ].sort();
  }

  async load(name: string, where?: string): Promise<ProviderDefinition> {
    if (!this.names().includes(name))
      throw new InputError(`unknown provider "${name}"${didYouMean(name, this.names())}`, where);
    if (Object.hasOwn(this.own, name)) return this.own[name] as ProviderDefinition;
    return ((await import(pathToFileURL(entryOf(name)).href)) as { default: ProviderDefinition }).default;
  }
}
