import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { copyRows } from './copy.js';
import { mapRows } from './map.js';
import { objectRows } from './objects.js';
import { planRows } from './plans.js';
import { startupRows } from './startup.js';

const GROUPS = { plans: planRows, objects: objectRows, copy: copyRows, startup: startupRows, map: mapRows };

const chosen = process.argv.slice(2);
const unknown = chosen.find((name) => !(name in GROUPS));
if (unknown) throw new Error(`"${unknown}" is not one of ${Object.keys(GROUPS).join(', ')}`);

// Otherwise each run would ask the download site whether there is a newer release.
process.env.KUBECNFM_DISCOVERY = 'off';

const scratch = mkdtempSync(join(tmpdir(), 'kubecnfm-bench-'));
console.log('| What | Measured | Target |\n|---|---|---|');
for (const [name, rowsOf] of Object.entries(GROUPS)) {
  for (const { what, result, target, met } of chosen.length === 0 || chosen.includes(name)
    ? await rowsOf(scratch)
    : []) {
    console.log(`| ${what} | ${result} | ${target}${met ? '' : ': **missed**'} |`);
    if (!met) process.exitCode = 1;
  }
}
rmSync(scratch, { recursive: true, force: true });
