import { relative, resolve } from 'node:path';
import type { Plugin } from 'esbuild';
import { ACTION_FILES } from '../src/actionModules.js';

// The actions of the core, and those of each provider, are loaded together. A chunk for each would split all that they
// share into small files, and finding those would be a third of a command's start-up time.
const actions = Object.entries(ACTION_FILES).map(([name, file]) => ({ name, file, owner: file.split('actions/')[0] }));
export const listedActions: Plugin = {
  name: 'listed actions',
  setup(builder) {
    const loaders = actions.map(
      ({ name, owner }, index) => `'${name}': async () => ({ default: (await import('actions:${owner}')).a${index} })`,
    );
    builder.onLoad({ filter: /[\\/]src[\\/]actionModules\.ts$/ }, () => ({
      contents: `export const ACTION_MODULES = { ${loaders.join()} };`,
    }));
    builder.onResolve({ filter: /^actions:/ }, ({ path }) => ({
      path: `${path.slice('actions:'.length)}actions`,
      namespace: 'actions',
    }));
    builder.onLoad({ filter: /^/, namespace: 'actions' }, ({ path }) => ({
      contents: actions
        .flatMap(({ file }, index) =>
          file.startsWith(`${path}/`) ? `export { default as a${index} } from './${file}.js';` : [],
        )
        .join('\n'),
      resolveDir: '.',
    }));
  },
};

// What it takes to check a plan.
const CORE = ['./src/run/validate.js', './src/run/planOfRun.js', './src/providers/local/definition.js', 'actions:'];
// These serve commands that must answer at once, or are loaded by the core itself.
const NEEDS_NO_CORE =
  /^src\/(cli\/(checkAndPrint|completion\/)|base\/|plan\/load|releases\/|cluster\/(releaseChoice|kubernetesReleases))/;

/**
 * Has all that is loaded on demand load the whole core too. The bundler makes a chunk for each set of importers, so the
 * core is then a few files and not a hundred.
 */
export const wholeCore: Plugin = {
  name: 'whole core',
  setup(builder) {
    builder.onResolve({ filter: /^(\.|actions:)/ }, ({ kind, path, resolveDir }) => {
      if (kind !== 'dynamic-import') return undefined;
      if (path.startsWith('actions:')) return { path, namespace: 'with-core' };
      const file = relative('.', resolve(resolveDir, path)).replaceAll('\\', '/');
      return file.startsWith('src/') && !NEEDS_NO_CORE.test(file)
        ? { path: `./${file}`, namespace: 'with-core' }
        : undefined;
    });
    builder.onLoad({ filter: /^/, namespace: 'with-core' }, ({ path }) => ({
      contents: [
        ...CORE.map((module) => `import '${module}';`),
        `export * from '${path}';`,
        `import * as all from '${path}';`,
        "export default Reflect.get(all, 'default');",
      ].join('\n'),
      resolveDir: '.',
    }));
  },
};
