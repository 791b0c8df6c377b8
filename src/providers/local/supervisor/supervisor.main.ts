// One of these runs for each local cluster, in a session of its own. It holds the cluster's processes, endpoint and
// nodes, so that the cluster can outlive a command, and it removes the cluster when the run that wanted it is killed.
import { Console } from 'node:console';
import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createWriteStream } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import { logError } from '../../../base/log.js';
import { messageOf, Transient } from '../../../base/errors.js';
import { ClusterFolder } from '../folder.js';
import { newKeys, RSA } from './keys.js';
import { LOOPBACK } from './ports.js';
import { type Startup, type Greeting, METHODS, type Reply } from './protocol.js';

process.umask(0o077);
process.stdout.on('error', () => undefined);

// They take a while, so they are made while the rest is loaded and the run may still be reading its input.
const rsaKeys = newKeys(RSA);
const { Cluster } = await import('./cluster.js');
const input = createInterface({ input: process.stdin });
const ownerGone = once(input, 'close');
const [line] = (await Promise.race([once(input, 'line'), ownerGone])) as [string?];
if (line === undefined) process.exit();

const startup = JSON.parse(line) as Startup;
const folder = new ClusterFolder(startup.folder);
const secret = randomBytes(32).toString('hex');
const server = createServer((request, response) => void serve(request, response));
await once(server.listen(0, LOOPBACK), 'listening');
const record = { ...startup.record, control: { port: (server.address() as AddressInfo).port, secret } };
const cluster = new Cluster(folder, record, rsaKeys);

const greeting = claim();
await new Promise((sent) => process.stdout.write(`${JSON.stringify(greeting)}\n`, sent));
if (!('claimed' in greeting && greeting.claimed)) process.exit();

globalThis.console = new Console(
  createWriteStream(folder.file('logs', 'supervisor.log'), { flags: 'a' }).on('error', () => undefined),
);
// Dying would take the cluster along and leave its folder, so it stays up for the run to delete.
process.on('uncaughtException', (error) => logError('supervisor', error));
for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP'])
  process.on(signal, () => void cluster.destroy().finally(() => process.exit()));

await ownerGone;
if (!(await cluster.detach())) process.exit();

function claim(): Greeting {
  try {
    return { claimed: folder.claim(record) };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const [given, wanted] = [Buffer.from(request.headers.authorization ?? ''), Buffer.from(`Bearer ${secret}`)];
  if (given.length !== wanted.length || !timingSafeEqual(given, wanted)) return void response.writeHead(401).end();
  const method = METHODS.find((name) => request.url === `/${name}`);
  if (!method) return void response.writeHead(404).end();
  const callerGone = new AbortController();
  response.on('close', () => callerGone.abort());
  let reply: Reply;
  try {
    const args = (await json(request)) as unknown[];
    if (method === 'bookProgram') args.push(callerGone.signal);
    reply = { result: await (cluster[method] as (...values: unknown[]) => unknown).apply(cluster, args) };
  } catch (error) {
    reply = { error: messageOf(error), transient: error instanceof Transient };
  }
  response.end(JSON.stringify(reply), () => method === 'destroy' && process.exit());
}
