import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Context } from 'mocha';
import { CRDS } from '../../../src/kube/resources.js';
import { isTrue } from '../../../src/kube/status.js';
import { eventually } from '../cli.js';
import type { TestCluster } from '../cluster.js';
import { skipUnless } from '../skip.js';
import { onPath } from './images.js';

export const KUBECTL_IMAGE = 'kubecnfm.invalid/kubectl:test';
export const CANARY_IMAGE = 'kubecnfm.invalid/busybox:built-in';

export function needRealController(context: Context) {
  skipUnless(context, process.env.TEST_SUC_DIR, 'TEST_SUC_DIR names no folder with system-upgrade-controller');
  skipUnless(context, process.getuid?.() === 0, 'real nodes need root');
  skipUnless(context, onPath('kubectl') && onPath('busybox'), 'the images are made of kubectl and busybox from PATH');
}

/** Starts a program that knows no cluster but this one. */
export function startProgram(cluster: TestCluster, path: string, args: string[], env: Record<string, string> = {}) {
  const file = join(cluster.workspace.folder, `${path.split('/').at(-1)}.log`);
  const log = openSync(file, 'a');
  const child = spawn(path, args, { env: { KUBECONFIG: cluster.kubeconfig, ...env }, stdio: ['ignore', log, log] });
  const closed = once(child, 'close');
  const kill = () => child.kill('SIGKILL');
  process.once('exit', kill);
  return {
    requireAlive() {
      if (child.exitCode !== null) throw new Error(`${path} has ended:\n${readFileSync(file, 'utf8')}`);
    },
    async stop() {
      kill();
      await closed;
    },
  };
}

/** The controller serves no port. The backoff limit is that of its stock manifest. */
export async function startController(cluster: TestCluster, namespace: string) {
  const program = startProgram(
    cluster,
    join(process.env.TEST_SUC_DIR!, 'system-upgrade-controller'),
    ['--name', 'system-upgrade-controller', '--namespace', namespace, '--kubeconfig', cluster.kubeconfig],
    { SYSTEM_UPGRADE_JOB_KUBECTL_IMAGE: KUBECTL_IMAGE, SYSTEM_UPGRADE_JOB_BACKOFF_LIMIT: '99' },
  );
  await eventually(async () => {
    program.requireAlive();
    return isTrue((await cluster.kube.find(CRDS, { name: 'plans.upgrade.cattle.io' })) ?? {}, 'Established');
  });
  return program;
}
