import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build, type BuildOptions } from 'esbuild';
import { listedActions, wholeCore } from './buildPlugins.js';

// As hundreds of small files these would double a command's start-up time, and some cannot be loaded by `require`.
const INLINED = new Set([
  ...['commander', 'dotenv', 'fastest-levenshtein', 'log-update', 'p-map', 'p-retry'],
  ...['@peculiar/x509', 'parse-duration', 'reflect-metadata', 'shlex', 'yaml', 'zod'],
  ...['@exodus/bytes', 'js-yaml', 'which', 'p-limit'],
]);

const sources = readdirSync('src', { recursive: true, encoding: 'utf8' }).map(
  (path) => `src/${path.replaceAll('\\', '/')}`,
);
const manifest = JSON.parse(readFileSync('package.json', 'utf8')) as Record<
  'dependencies' | 'bin',
  Record<string, string>
>;

const options: BuildOptions = {
  outbase: '.',
  outdir: 'dist',
  bundle: true,
  format: 'esm',
  splitting: true,
  chunkNames: 'chunks/[name]-[hash]',
  platform: 'node',
  target: 'node20.19',
  sourcemap: 'linked',
  sourcesContent: false,
  minifyWhitespace: true,
  external: Object.keys(manifest.dependencies).filter((name) => !INLINED.has(name)),
  banner: {
    js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
  },
  logLevel: 'warning',
};

for (const folder of ['src', 'chunks']) rmSync(`dist/${folder}`, { recursive: true, force: true });
// The commands and the library share their chunks, since users' modules run inside a command.
await build({
  ...options,
  entryPoints: sources.filter((path) => /^src\/(bin\/\w+|index|mocha)\.ts$/.test(path)),
  plugins: [wholeCore, listedActions],
});
// These are started as processes of their own.
await build({ ...options, entryPoints: sources.filter((path) => path.endsWith('.main.ts')) });

// Without a `--`, Node takes `--env-file` for itself, and BusyBox's `env` cannot pass one. So a command starts as a
// shell script, whose only line is a string and a comment to Node.
const LAUNCHER = `#!/bin/sh\n':' //; exec node -- "$0" "$@"\n`;
for (const command of Object.values(manifest.bin)) {
  const program = readFileSync(command, 'utf8');
  rmSync(command);
  writeFileSync(command, LAUNCHER + program, { mode: 0o755 });
}
