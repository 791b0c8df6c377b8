import { KeyObject, randomBytes, type webcrypto } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { kubeconfigText } from '../../../kube/kubeconfig.js';
import { x509 } from '../../../base/x509.js';
import { HOUR } from '../../../base/duration.js';
import type { ClusterFolder } from '../folder.js';
import { API_SERVICE_IP, ROUTER_IP } from '../addresses.js';
import { type Algorithm, ECDSA, type Keys, newKeys, RSA } from './keys.js';

export interface Identity {
  subject: string;
  /** Makes it a server certificate as well. */
  hosts?: string[];
}

/** A certificate authority that writes what it issues to the cluster's `pki` folder, as NAME.crt and NAME.key. */
export class Authority {
  private constructor(
    private readonly folder: ClusterFolder,
    private readonly certificate: x509.X509Certificate,
    private readonly key: webcrypto.CryptoKey,
    private readonly signingAlgorithm: Algorithm,
  ) {}

  static async create(folder: ClusterFolder, name: string, rsaKeys?: Keys): Promise<Authority> {
    const signingAlgorithm = rsaKeys ? RSA : ECDSA;
    const keys = await writeKeys(folder, name, rsaKeys);
    const certificate = await x509.X509CertificateGenerator.createSelfSigned({
      ...validity(),
      name: `CN=kubecnfm-${name}`,
      keys,
      signingAlgorithm,
      extensions: [
        new x509.BasicConstraintsExtension(true, undefined, true),
        new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign | x509.KeyUsageFlags.digitalSignature, true),
        await x509.SubjectKeyIdentifierExtension.create(keys.publicKey),
      ],
    });
    writeFileSync(folder.file('pki', `${name}.crt`), `${certificate.toString('pem')}\n`);
    return new Authority(folder, certificate, keys.privateKey, signingAlgorithm);
  }

  async issue(name: string, { subject, hosts }: Identity): Promise<void> {
    const { publicKey } = await writeKeys(this.folder, name);
    const usages = [x509.ExtendedKeyUsage.clientAuth, ...(hosts ? [x509.ExtendedKeyUsage.serverAuth] : [])];
    const names = hosts?.map((value) => ({ type: isIP(value) ? ('ip' as const) : ('dns' as const), value }));
    const certificate = await x509.X509CertificateGenerator.create({
      ...validity(),
      subject,
      issuer: this.certificate.subject,
      publicKey,
      signingKey: this.key,
      signingAlgorithm: this.signingAlgorithm,
      extensions: [
        new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
        new x509.ExtendedKeyUsageExtension(usages),
        await x509.AuthorityKeyIdentifierExtension.create(this.certificate.publicKey),
        ...(names ? [new x509.SubjectAlternativeNameExtension(names)] : []),
      ],
    });
    writeFileSync(this.folder.file('pki', `${name}.crt`), `${certificate.toString('pem')}\n`);
  }
}

/** Makes every key of the control plane, and resolves with the cluster's own authority. */
export async function createPki(folder: ClusterFolder, rsaKeys = newKeys(RSA)): Promise<Authority> {
  // etcd has an authority of its own, or any client of the cluster could read and write it directly.
  const [ca, etcd, proxy] = await Promise.all([
    Authority.create(folder, 'ca', rsaKeys),
    Authority.create(folder, 'etcd-ca'),
    Authority.create(folder, 'front-proxy-ca'),
  ]);
  const loopback = ['127.0.0.1', 'localhost'];
  const inCluster = [
    API_SERVICE_IP,
    ROUTER_IP,
    'kubernetes',
    'kubernetes.default',
    'kubernetes.default.svc',
    'kubernetes.default.svc.cluster.local',
  ];
  await Promise.all([
    ca.issue('admin', { subject: 'O=system:masters, CN=kubecnfm-admin' }),
    ca.issue('kube-apiserver', { subject: 'CN=kube-apiserver', hosts: [...loopback, ...inCluster] }),
    // One identity for all its controllers spares each start some forty token requests.
    ca.issue('kube-controller-manager', {
      subject: 'O=system:masters, CN=system:kube-controller-manager',
      hosts: loopback,
    }),
    ca.issue('kube-scheduler', { subject: 'CN=system:kube-scheduler', hosts: loopback }),
    etcd.issue('etcd', { subject: 'CN=etcd', hosts: loopback }),
    etcd.issue('etcd-client', { subject: 'CN=kube-apiserver-etcd-client' }),
    proxy.issue('front-proxy-client', { subject: 'CN=front-proxy-client' }),
    writeKeys(folder, 'service-accounts'),
  ]);
  return ca;
}

/** Writes a self-contained kubeconfig for one of the issued identities. */
export function writeKubeconfig(
  folder: ClusterFolder,
  path: string,
  identity: string,
  server: string,
  name: string,
): void {
  const data = (file: string): string => readFileSync(folder.file('pki', file)).toString('base64');
  const user = { 'client-certificate-data': data(`${identity}.crt`), 'client-key-data': data(`${identity}.key`) };
  const cluster = { server, 'certificate-authority-data': data('ca.crt') };
  writeFileSync(path, kubeconfigText({ context: name, cluster, user }), { mode: 0o600 });
}

async function writeKeys(folder: ClusterFolder, name: string, making = newKeys(ECDSA)): Keys {
  const keys = await making;
  const type = keys.privateKey.algorithm.name === RSA.name ? 'pkcs1' : 'sec1';
  const text = KeyObject.from(keys.privateKey).export({ type, format: 'pem' });
  writeFileSync(folder.file('pki', `${name}.key`), text, { mode: 0o600 });
  return keys;
}

function validity(): { serialNumber: string; notBefore: Date; notAfter: Date } {
  return {
    serialNumber: `01${randomBytes(12).toString('hex')}`,
    notBefore: new Date(Date.now() - HOUR),
    notAfter: new Date(Date.now() + 365 * 24 * HOUR),
  };
}
