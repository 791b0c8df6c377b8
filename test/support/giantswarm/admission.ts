import type { Kube } from '../../../src/kube/client.js';
import { resource } from '../../../src/kube/types.js';
import { eventually } from '../cli.js';
import { KINDS } from './definitions.js';

/** The stand-in operator copies the newest condition to the Cluster, where a policy can see it. */
export const CONDITION_ANNOTATION = 'test/condition';

const API = 'admissionregistration.k8s.io/v1';
const POLICIES = resource(API, 'ValidatingAdmissionPolicy', 'validatingadmissionpolicies', 'cluster');
const BINDINGS = resource(API, 'ValidatingAdmissionPolicyBinding', 'validatingadmissionpolicybindings', 'cluster');

const releaseOf = (object: string) => `${object}.metadata.labels['release.giantswarm.io/version']`;

const validations = [
  {
    expression: `request.operation != 'UPDATE' || object.kind != 'Cluster' ||
      ${releaseOf('object')} == ${releaseOf('oldObject')} ||
      oldObject.metadata.?annotations[?'${CONDITION_ANNOTATION}'].orValue('') in ['Created', 'Updated']`,
    message: 'the cluster is in the middle of a change',
  },
  {
    expression: `object.kind != 'AWSCluster' || object.spec.provider.region != 'xx-closed-1'`,
    message: 'this region is closed',
  },
];

/** Stands in for the admission controller, through the API server's own admission. */
export async function installAdmission(kube: Kube) {
  const metadata = { name: 'stand-in' };
  const rule = { apiGroups: ['*'], apiVersions: ['*'], operations: ['CREATE', 'UPDATE'] };
  const resourceRules = [{ ...rule, resources: ['clusters', 'awsclusters'] }];
  await kube.create(POLICIES, { metadata, spec: { matchConstraints: { resourceRules }, validations } });
  await kube.create(BINDINGS, { metadata, spec: { policyName: metadata.name, validationActions: ['Deny'] } });
  const probe = {
    metadata: { name: 'probe', namespace: 'default' },
    spec: { cluster: { description: '', dns: { domain: '' } }, provider: { region: 'xx-closed-1' } },
  };
  const refused = (error: Error) => error.message.includes('region is closed');
  await eventually(() => kube.create(KINDS.AWSCluster, probe, { dryRun: true }).then(() => false, refused));
}
