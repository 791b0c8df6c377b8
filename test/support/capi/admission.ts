import type { Kube } from '../../../src/kube/client.js';
import { compareReleases } from '../../../src/releases/release.js';
import { createObject } from './objects.js';
import { serveJson } from './server.js';

/**
 * Stands in for Cluster API's webhooks. A topology cannot go down, and its first move finds an earlier one unfinished.
 * The control plane of a cluster named `veto` cannot go down either.
 */
export async function startAdmission(kube: Kube) {
  const asked = new Set<string>();
  const objection = ({ object, oldObject, name }: any) => {
    const [from, to] = [oldObject, object].map(({ spec }) => spec.topology?.version ?? spec.version);
    if (from === to) return undefined;
    const down = compareReleases({ version: to }, { version: from }) < 0;
    if (!object.spec.topology) return down && name === 'veto-cp' ? 'this control plane only goes forward' : undefined;
    if (down) return `version cannot be decreased from "${from}" to "${to}"`;
    if (asked.has(name)) return undefined;
    asked.add(name);
    return 'version cannot be changed just yet';
  };
  const { url, caBundle, stop } = await serveJson((_path, { request, ...review }) => {
    const message = objection(request);
    return { ...review, response: { uid: request.uid, allowed: !message, status: { message } } };
  });
  const rule = { apiGroups: ['*'], apiVersions: ['*'], operations: ['UPDATE'] };
  await createObject(kube, {
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'ValidatingWebhookConfiguration',
    metadata: { name: 'stand-in' },
    webhooks: [
      {
        name: 'versions.stand-in.test',
        admissionReviewVersions: ['v1'],
        sideEffects: 'None',
        clientConfig: { url, caBundle },
        rules: [{ ...rule, resources: ['clusters', 'kubeadmcontrolplanes'] }],
      },
    ],
  });
  return stop;
}
