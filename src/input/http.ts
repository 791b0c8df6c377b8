import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { formatDuration, MINUTE } from './duration.js';

const LOOPBACK_HOST = /^(localhost|127\.[\d.]+|\[::1\])$/;
const SILENCE_MS = MINUTE;

/** An agent for the proxy that `https_proxy` and `no_proxy` choose for this address, if they choose one. */
export async function proxyAgentFor(url: URL): Promise<http.Agent | undefined> {
  if (url.protocol !== 'https:' || LOOPBACK_HOST.test(url.hostname)) return undefined;
  const proxy = (await import('proxy-from-env')).getProxyForUrl(url.href);
  return proxy ? new (await import('https-proxy-agent')).HttpsProxyAgent(proxy, { keepAlive: true }) : undefined;
}

/** One GET, which follows no redirect. Node's own `fetch` would ignore the proxy. */
export async function httpGet(url: URL, signal: AbortSignal, accept = '*/*'): Promise<IncomingMessage> {
  const agent = (await proxyAgentFor(url)) ?? false;
  const options = { agent, signal, timeout: SILENCE_MS, headers: { 'user-agent': 'kubecnfm', accept } };
  return new Promise((resolve, reject) => {
    const request = (url.protocol === 'https:' ? https : http).get(url, options, resolve).on('error', reject);
    request.on('timeout', () => request.destroy(new Error(`no answer for ${formatDuration(SILENCE_MS)}`)));
  });
}
