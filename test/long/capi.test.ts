import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { expect } from 'chai';
import { startCluster } from '../support/cluster.js';
import { root } from '../support/scratch.js';
import { skipUnless } from '../support/skip.js';

// The process namespace makes sure that no controller outlives the test.
const ISOLATION = ['--map-root-user', '--net', '--pid', '--fork', '--kill-child', '--mount-proc'];

describe('capi with the real Cluster API programs', function () {
  this.timeout(0);

  before(async function () {
    skipUnless(this, process.env.TEST_CAPI_DIR, 'TEST_CAPI_DIR names no folder of Cluster API programs');
    const isolates = spawnSync('unshare', [...ISOLATION, 'ip', 'link', 'set', 'lo', 'up']).status === 0;
    skipUnless(this, isolates, 'no network namespace can be made here with `unshare` and `ip`');
    // This fetches the control plane's programs, which cannot be done from inside.
    await (await startCluster()).delete();
  });

  for (const suite of ['clusterctl', 'clusters']) {
    it(`passes the suite "${suite}" in a network namespace with only loopback`, async () => {
      const only = process.env.TEST_CAPI_GREP ? ['--grep', process.env.TEST_CAPI_GREP] : [];
      const mocha = [process.execPath, 'node_modules/mocha/bin/mocha.js', ...only];
      const inside = ['sh', '-c', 'ip link set lo up && "$@"; exit $?', 'sh', ...mocha];
      const file = join('test', 'long', 'capi', `${suite}.suite.ts`);
      const child = spawn('unshare', [...ISOLATION, ...inside, file], { cwd: root, stdio: 'inherit' });
      const [status] = await once(child, 'exit');
      expect(status).to.equal(0);
    });
  }
});
