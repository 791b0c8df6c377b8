import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Kube } from '../../src/kube/client.js';
import { Workspace } from './cli.js';

export interface TestCluster {
  id: string;
  /** The path of its administrator's kubeconfig. */
  kubeconfig: string;
  server: string;
  kube: Kube;
  workspace: Workspace;
  /** Runs `kubecnfm action` on it, and expects exit status 0. */
  action: (...args: string[]) => Promise<unknown>;
  delete: () => Promise<void>;
}

/** A real control plane without nodes, made as a user would make one. `args` go to the create action. */
export async function startCluster(args: string[] = ['-r', 'v1.34.3']): Promise<TestCluster> {
  const id = 'test1';
  const workspace = new Workspace();
  const action = (...words: string[]) => workspace.expectExit(0, ['action', ...words, '-c', id]);
  await action('create', 'cluster', 'defaultcontrolplane', ...args);
  const kubeconfig = join(workspace.stateDir, 'clusters', id, 'kubeconfig');
  const { clusters, users } = JSON.parse(readFileSync(kubeconfig, 'utf8'));
  const { server, 'certificate-authority-data': authority } = clusters[0].cluster;
  const [ca, cert, key] = [authority, users[0].user['client-certificate-data'], users[0].user['client-key-data']].map(
    (data) => Buffer.from(data, 'base64'),
  );
  const kube = Kube.connect({ server, options: async () => ({ ca, cert, key }) }).as('test');
  const remove = async () => {
    kube.close();
    await action('delete', 'cluster');
  };
  return { id, kubeconfig, server, kube, workspace, action, delete: remove };
}

/** Gives the tests of one `describe` a cluster to share. Its fields are set once they run. */
export function useCluster(args?: string[]) {
  const cluster = {} as TestCluster;
  before(async () => void Object.assign(cluster, await startCluster(args)));
  after(() => cluster.delete?.());
  return cluster;
}
