import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { Workspace } from './cli.js';
import { root } from './scratch.js';

/** A workspace in which this package and chai are installed. */
export function userProject() {
  const workspace = new Workspace();
  mkdirSync(join(workspace.folder, 'node_modules'));
  symlinkSync(root, join(workspace.folder, 'node_modules', 'kubecnfm'));
  symlinkSync(join(root, 'node_modules', 'chai'), join(workspace.folder, 'node_modules', 'chai'));
  return workspace;
}

/**
 * Stands in for a cluster that another tool manages. It exists while the workspace has a file `api`, which holds its
 * version. The file `node` holds that of its one node, and `kubeconfig` reaches it.
 */
export async function fileCluster(workspace: Workspace) {
  const read = (name: string) => {
    const path = join(workspace.folder, name);
    return existsSync(path) ? readFileSync(path, 'utf8').trim() : undefined;
  };
  const server = createServer(({ url = '' }, response) => {
    const [gitVersion, kubeletVersion] = [read('api'), read('node')];
    if (!gitVersion) return void response.writeHead(503).end();
    if (url.includes('watch=')) return response.flushHeaders();
    const status = { nodeInfo: { kubeletVersion }, conditions: [{ type: 'Ready', status: 'True' }] };
    const items = kubeletVersion && url.includes('/nodes') ? [{ metadata: { name: 'node-0' }, status }] : [];
    response.end(JSON.stringify({ gitVersion, items, metadata: { resourceVersion: '1' } }));
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const address = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  workspace.file('kubeconfig', {
    clusters: [{ name: 'a', cluster: { server: address, 'insecure-skip-tls-verify': true } }],
    users: [{ name: 'a', user: { token: 'a-secret-of-the-cluster' } }],
    contexts: [{ name: 'a', context: { cluster: 'a', user: 'a' } }],
    'current-context': 'a',
  });
  return { read };
}

export const THERE_AND_BACK = [
  'create cluster defaultcontrolplane',
  'create nodepool defaultdataplane',
  'verify cluster created',
  'verify master ready',
  'verify worker ready',
  'update cluster minor',
  'verify cluster updated',
  'rollback cluster',
  'verify cluster rolledback',
];
