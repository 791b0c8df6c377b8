import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { build } from 'esbuild';

// Every command loads these, and as hundreds of small files they would double its start-up time.
const inlined = new Set(['commander', 'dotenv', 'fastest-levenshtein', 'parse-duration', 'yaml', 'zod']);

// Actions and providers are found by their paths, and `*.main.ts` files are started as processes.
const ENTRY_POINT = /^(actions\/.*|src\/(index|mocha|bin\/.*|providers\/\w+\/index|.*\.main))\.ts$/;

const sources = ['src', 'actions'].flatMap((folder) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((path) => `${folder}/${path.replaceAll('\\', '/')}`),
);
const manifest = JSON.parse(readFileSync('package.json', 'utf8')) as { dependencies: Record<string, string> };

for (const folder of ['src', 'actions', 'chunks']) rmSync(`dist/${folder}`, { recursive: true, force: true });

await build({
  entryPoints: sources.filter((path) => ENTRY_POINT.test(path)),
  outbase: '.',
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  sourcemap: 'linked',
  sourcesContent: false,
  minifyWhitespace: true,
  external: Object.keys(manifest.dependencies).filter((name) => !inlined.has(name)),
  banner: {
    js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
  },
  logLevel: 'warning',
});
