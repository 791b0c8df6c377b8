// V8 compiles a function when it is first called, so the cache is taken after a command has run.
import { writeFileSync } from 'node:fs';
import { CODE_CACHE, loadCli } from '../src/bin/launcher.js';

const { main, script } = loadCli();
process.on('exit', () => writeFileSync(CODE_CACHE, script.createCachedData()));
process.argv = [process.execPath, 'kubecnfm', 'validate', 'pl003'];
await main('kubecnfm');
