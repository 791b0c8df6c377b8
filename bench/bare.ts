import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { sleep } from '../src/base/time.js';
import { Kube } from '../src/kube/client.js';
import { ClusterFolder } from '../src/providers/local/folder.js';
import { defaultEtcd } from '../src/providers/local/etcd/choice.js';
import { CONTROL_PLANE_PROGRAMS, etcdNeed, ProgramStore } from '../src/providers/local/programs/store.js';
import {
  apiServerFlags,
  CONTROLLER_FLAGS,
  type ControllerName,
  etcdFlags,
  type Flags,
  localUrl,
} from '../src/providers/local/supervisor/flags.js';
import { coreSettings, GO_SETTINGS } from '../src/providers/local/supervisor/goSettings.js';
import { fitCommand } from '../src/providers/local/supervisor/ownFlags.js';
import { createPki, writeKubeconfig } from '../src/providers/local/supervisor/pki.js';
import { reservePort } from '../src/providers/local/supervisor/ports.js';

const store = new ProgramStore({
  programsSource: 'none',
  programsDir: undefined,
  programsMirror: undefined,
  cacheDir: undefined,
});

/** Starts, swaps and stops the programs of pl003 with the same flags and order, and does nothing else. Resolves with seconds. */
export async function bareUpgrade(path: string, old: string, next: string): Promise<number> {
  const etcd = await defaultEtcd(store, old, { discovery: 'off', programsSource: 'none' });
  const folder = new ClusterFolder(path);
  mkdirSync(folder.file('pki'), { recursive: true });
  await createPki(folder);
  const [etcdPort, peerPort, apiPort] = [await reservePort(), await reservePort(), await reservePort()];
  const controllers = await Promise.all(
    (Object.keys(CONTROLLER_FLAGS) as ControllerName[]).map(async (name) => ({ name, port: await reservePort() })),
  );
  for (const { name } of controllers)
    writeKubeconfig(folder, folder.file('pki', `${name}.kubeconfig`), name, localUrl(apiPort), name);

  const running = new Map<string, ChildProcess>();
  const stop = async (name: string, signal: NodeJS.Signals): Promise<void> => {
    const child = running.get(name);
    if (child?.kill(signal)) await once(child, 'exit');
  };
  const start = async (
    name: string,
    release: string | undefined,
    flags: Flags,
    health?: [number, string],
  ): Promise<void> => {
    await stop(name, 'SIGTERM');
    const programs = store.find(release ? { release, programs: CONTROL_PLANE_PROGRAMS } : etcdNeed(etcd)) ?? '';
    const { command } = await fitCommand(join(programs, name), flags, []);
    const child = spawn(join(programs, name), command.slice(1), {
      cwd: path,
      stdio: 'ignore',
      env: { ...GO_SETTINGS, ...coreSettings(name) },
    });
    running.set(name, child);
    if (!health) return;
    const kube = Kube.connect(folder.connection(localUrl(health[0])));
    while (!(await kube.text({ path: health[1], once: true }).catch(() => ''))) {
      if (child.exitCode !== null) throw new Error(`${name} exited with ${child.exitCode}`);
      await sleep(40);
    }
    kube.close();
  };
  const apiServer = (release: string): Promise<void> =>
    start('kube-apiserver', release, apiServerFlags(folder, apiPort), [apiPort, '/readyz']);
  const bothControllers = (release: string): Promise<unknown> =>
    Promise.all(
      controllers.map(({ name, port }) =>
        start(name, release, CONTROLLER_FLAGS[name](folder, port), [port, '/healthz']),
      ),
    );

  const startedAt = performance.now();
  try {
    await start('etcd', undefined, etcdFlags(folder, etcdPort, peerPort));
    for (const release of [old, next]) {
      await apiServer(release);
      await bothControllers(release);
    }
    await bothControllers(old);
    await apiServer(old);
  } finally {
    await Promise.all([...running.keys()].map((name) => stop(name, 'SIGKILL')));
  }
  return (performance.now() - startedAt) / 1000;
}
