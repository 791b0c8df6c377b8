// Actions and providers are found by their paths. The build replaces this file with the lists that it gives.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { packageRoot } from './paths.js';

/** Ways to load modules, by their paths in the package without the extension. */
export type Catalog = Record<string, () => Promise<{ default: unknown }>>;

function catalogOf(paths: string[]): Catalog {
  const load = (path: string) => () => import(pathToFileURL(join(packageRoot, `${path}.ts`)).href);
  return Object.fromEntries(paths.map((path) => [path, load(path)]));
}

export const ACTION_MODULES: Catalog = catalogOf(
  readdirSync(join(packageRoot, 'actions'), { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.ts'))
    .map((file) => `actions/${file.slice(0, -'.ts'.length).replaceAll('\\', '/')}`),
);

export const PROVIDER_MODULES: Catalog = catalogOf(
  readdirSync(join(packageRoot, 'src', 'providers'))
    .map((name) => `src/providers/${name}/index`)
    .filter((path) => existsSync(join(packageRoot, `${path}.ts`))),
);
