import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { extname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** `.js` in a build, `.ts` when the source runs directly, as it does in unit tests. */
export const codeExtension = extname(import.meta.url);

/** Holds `src/` and `actions/`. Bundled chunks lie as deep as this file does, so one step up is right for both. */
export const codeRoot = fileURLToPath(new URL('..', import.meta.url));

export const packageRoot = codeExtension === '.ts' ? codeRoot : join(codeRoot, '..');

/** The built file of a module that is started as its own process, such as `src/bin/kubecnfm`. */
export function builtScript(path: string): string {
  return join(packageRoot, 'dist', `${path}.js`);
}

export function packageVersion(): string {
  return (JSON.parse(readFileSync(join(packageRoot, 'package.json'), 'utf8')) as { version: string }).version;
}

export function defaultCacheDir(): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'kubecnfm');
}

export function defaultStateDir(): string {
  return join(process.env.XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'kubecnfm');
}
