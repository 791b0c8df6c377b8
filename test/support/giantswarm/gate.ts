import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import type { TestCluster } from '../cluster.js';

/** A way to a cluster's API server that a test can cut. */
export async function openGate({ server, kubeconfig, workspace }: TestCluster) {
  const sockets = new Set<Socket>();
  const target = new URL(server);
  const listener = createServer((incoming) => {
    const outgoing = connect(Number(target.port), target.hostname);
    for (const socket of [incoming, outgoing]) sockets.add(socket.on('error', () => undefined));
    incoming.pipe(outgoing).pipe(incoming);
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  const address = `https://127.0.0.1:${(listener.address() as AddressInfo).port}`;
  return {
    kubeconfig: workspace.file('gate.kubeconfig', readFileSync(kubeconfig, 'utf8').replace(server, address)),
    cut() {
      listener.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
