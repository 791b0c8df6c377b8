import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { Script } from 'node:vm';
import type * as cli from '../cli/main.js';
import { importModule } from '../importModule.js';
import { builtScript } from '../paths.js';

const BUNDLE = builtScript('src/cli/main');

/** V8's bytecode for the bundle, which saves a third of a short command's time. Only the Node.js that made it can use it. */
export const CODE_CACHE = `${BUNDLE}.${process.version}-${process.platform}-${process.arch}.cache`;

export function loadCli(): typeof cli & { script: Script } {
  const cachedData = existsSync(CODE_CACHE) ? readFileSync(CODE_CACHE) : undefined;
  const script = new Script(readFileSync(BUNDLE, 'utf8'), { filename: BUNDLE, cachedData });
  const module = { exports: {} as typeof cli };
  const define = script.runInThisContext() as (...scope: unknown[]) => void;
  define(module, createRequire(BUNDLE), pathToFileURL(BUNDLE).href, importModule);
  return { main: module.exports.main, script };
}
