import { type ChildProcess, spawn } from 'node:child_process';
import { openSync, readdirSync, readFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { loopbackCertificate } from '../../support/capi/certificate.js';
import { convertedAt, createObject, installCrds, readObjects } from '../../support/capi/objects.js';
import { eventually } from '../../support/cli.js';
import type { TestCluster } from '../../support/cluster.js';
import { scratch, writeFile } from '../../support/scratch.js';

const PROGRAMS = ['core', 'kubeadm-bootstrap', 'kubeadm-control-plane', 'infrastructure-dev'];

/** Runs the real controllers against a management cluster, and resolves with a function that stops them. */
export async function startControllers(folder: string, { kube, kubeconfig }: TestCluster) {
  if (Object.keys(networkInterfaces()).join() !== 'lo')
    throw new Error('the controllers listen on every interface, so they run only where there is none but loopback');
  const work = scratch();
  const { cert, key, caBundle } = await loopbackCertificate();
  writeFile(work, 'tls.crt', cert);
  writeFile(work, 'tls.key', key);
  const programs = PROGRAMS.map((name, index) => {
    const manifests = join(folder, 'manifests', name);
    const objects = readdirSync(manifests).flatMap((file) => readObjects(join(manifests, file)));
    return { name, objects, webhookPort: 9443 + index, healthPort: 9430 + index };
  });

  for (const { name, objects, webhookPort } of programs) {
    const at = (path: string) => ({ url: `https://127.0.0.1:${webhookPort}${path}`, caBundle });
    const crds = objects.filter(({ kind }) => kind === 'CustomResourceDefinition');
    for (const { metadata, spec } of crds) {
      metadata.labels = { 'cluster.x-k8s.io/v1beta2': 'v1beta2', 'cluster.x-k8s.io/provider': name };
      if (spec.versions.length > 1) spec.conversion = convertedAt(at('/convert'));
    }
    await installCrds(kube, crds);
    for (const configuration of objects.filter(({ webhooks }) => webhooks)) {
      configuration.metadata.name = name;
      for (const webhook of configuration.webhooks) webhook.clientConfig = at(webhook.clientConfig.service.path);
      await createObject(kube, configuration);
    }
  }

  const children: ChildProcess[] = [];
  const stop = () => children.forEach((child) => child.kill('SIGKILL'));
  process.once('exit', stop);
  const logOf = (name: string) => join(process.env.TEST_CAPI_LOG_DIR || work, `${name}.log`);
  await Promise.all(
    programs.map(({ name, webhookPort, healthPort }) => {
      const flags = [
        `--kubeconfig=${kubeconfig}`,
        `--webhook-cert-dir=${work}`,
        `--webhook-port=${webhookPort}`,
        `--health-addr=127.0.0.1:${healthPort}`,
        '--diagnostics-address=0',
        '--feature-gates=ClusterTopology=true',
      ];
      // Without DOCKER_HOST the infrastructure provider would use this machine's Docker socket.
      const env = { POD_IP: '127.0.0.1', DOCKER_HOST: `unix://${work}/no-docker.sock`, HOME: work };
      const log = openSync(logOf(name), 'w');
      const child = spawn(join(folder, name), flags, { env, stdio: ['ignore', log, log] });
      children.push(child);
      return eventually(async () => {
        if (child.exitCode !== null)
          throw new Error(`${name} ended: ${readFileSync(logOf(name), 'utf8').slice(-2000)}`);
        return (await fetch(`http://127.0.0.1:${healthPort}/readyz`).catch(() => undefined))?.ok;
      });
    }),
  );
  return stop;
}
