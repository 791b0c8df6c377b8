import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { build, type BuildOptions, type Plugin } from 'esbuild';
import * as catalogs from '../src/catalog.js';

// As hundreds of small files these would double a command's start-up time, and some cannot be loaded by `require`.
const INLINED = new Set([
  ...['commander', 'dotenv', 'fastest-levenshtein', 'log-update', 'p-map', 'p-retry'],
  ...['@peculiar/x509', 'parse-duration', 'reflect-metadata', 'string-argv', 'yaml', 'zod'],
]);

const sources = readdirSync('src', { recursive: true, encoding: 'utf8' }).map(
  (path) => `src/${path.replaceAll('\\', '/')}`,
);
const manifest = JSON.parse(readFileSync('package.json', 'utf8')) as { dependencies: Record<string, string> };

function replacing(module: string, contents: string): Plugin {
  const filter = new RegExp(`[\\\\/]src[\\\\/]${module}\\.ts$`);
  return { name: module, setup: (builder) => builder.onLoad({ filter }, () => ({ contents })) };
}

const entry = (path: string): string => `'${path}': () => import('../${path}.js')`;
const fixedCatalogs = replacing(
  'catalog',
  Object.entries(catalogs)
    .map(([name, catalog]) => `export const ${name} = { ${Object.keys(catalog).map(entry).join()} };`)
    .join('\n'),
);

function bundle(entryPoints: RegExp, options: BuildOptions): Promise<unknown> {
  return build({
    entryPoints: sources.filter((path) => entryPoints.test(path)),
    outbase: '.',
    outdir: 'dist',
    bundle: true,
    platform: 'node',
    target: 'node20.19',
    sourcemap: 'linked',
    sourcesContent: false,
    minifyWhitespace: true,
    external: Object.keys(manifest.dependencies).filter((name) => !INLINED.has(name)),
    plugins: [fixedCatalogs],
    logLevel: 'warning',
    ...options,
  });
}

for (const folder of ['src', 'chunks']) rmSync(`dist/${folder}`, { recursive: true, force: true });

await Promise.all([
  // The library, and the `*.main.ts` files, which are started as processes.
  bundle(/^src\/(index|mocha|.*\.main)\.ts$/, {
    format: 'esm',
    splitting: true,
    chunkNames: 'chunks/[name]-[hash]',
    banner: {
      js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
    },
  }),
  // The command line is one function, which src/bin/launcher.ts calls. Node 20 takes a millisecond for each ES module.
  bundle(/^src\/cli\/main\.ts$/, {
    format: 'cjs',
    define: { 'import.meta.url': '__url' },
    supported: { 'dynamic-import': false },
    plugins: [fixedCatalogs, replacing('importModule', 'export const importModule = __import;')],
    banner: { js: "(function (module, require, __url, __import) { 'use strict';" },
    footer: { js: '})' },
  }),
  bundle(/^src\/bin\/\w+cnfm\.ts$/, {
    format: 'cjs',
    define: { 'import.meta.url': '__url' },
    banner: { js: "const __url = require('node:url').pathToFileURL(__filename).href;" },
  }),
]);
writeFileSync('dist/src/bin/package.json', JSON.stringify({ type: 'commonjs' }));
// Away from the user's settings, and from a home that may not exist. Without the cache a command only starts later.
const { TMPDIR, LD_LIBRARY_PATH } = process.env;
const env = { HOME: resolve('dist'), TMPDIR, LD_LIBRARY_PATH };
const { status, stderr } = spawnSync(process.execPath, ['--import', 'tsx', '../scripts/codeCache.ts'], {
  cwd: 'dist',
  env,
});
if (status !== 0) console.warn(`no bytecode was cached: ${String(stderr)}`);
