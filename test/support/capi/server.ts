import { once } from 'node:events';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { loopbackCertificate } from './certificate.js';

/** Serves JSON on the loopback address. A handler that returns nothing gives a 404. */
export async function serveJson(handle: (path: string, body: any) => unknown) {
  const { cert, key, caBundle } = await loopbackCertificate();
  const server = createServer({ cert, key }, async (request, response) => {
    const answer = handle(request.url?.split('?')[0] ?? '', JSON.parse((await text(request)) || '{}'));
    response.writeHead(answer ? 200 : 404, { 'content-type': 'application/json' }).end(JSON.stringify(answer ?? {}));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const stop = () => {
    server.close();
    server.closeAllConnections();
  };
  return { url, caBundle, stop };
}
