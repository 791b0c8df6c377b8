import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect } from 'chai';
import { parse } from 'yaml';
import { substitute } from '../../../src/providers/capi/template/substitute.js';
import { installCrds, minimalCrd } from '../../support/capi/objects.js';
import { SUBSTITUTIONS, VARIABLES } from '../../support/capi/substitutions.js';
import { stepOf, Workspace } from '../../support/cli.js';
import { useCluster } from '../../support/cluster.js';

const clusterctl = join(process.env.TEST_CAPI_DIR ?? '', 'clusterctl');

// Out of order on purpose: putting them in order is clusterctl's job.
const PROVIDERS = [
  { entry: 'addon-empty', name: 'empty', type: 'AddonProvider' },
  { entry: 'infrastructure-empty', name: 'empty', type: 'InfrastructureProvider' },
  { entry: 'control-plane-kubeadm', name: 'kubeadm', type: 'ControlPlaneProvider' },
  { entry: 'bootstrap-kubeadm', name: 'kubeadm', type: 'BootstrapProvider' },
  { entry: 'cluster-api', name: 'cluster-api', type: 'CoreProvider' },
];
const MINORS = [13, 14, 15];

describe('the real clusterctl', () => {
  const management = useCluster();
  const workspace = new Workspace();
  const env = { CLUSTERCTL_DISABLE_VERSIONCHECK: 'true', XDG_CONFIG_HOME: workspace.folder, HOME: workspace.folder };
  let config: string;

  // No pod runs here, so each provider is a namespace and nothing more, and cert-manager is only its kinds.
  before(async () => {
    const kinds = ['Issuer', 'Certificate'].map((kind) => minimalCrd('cert-manager.io', kind, ['v1']));
    await installCrds(management.kube, [...kinds, minimalCrd('cluster.x-k8s.io', 'Cluster', ['v1beta2'])]);
    const releaseSeries = MINORS.map((minor) => ({ major: 1, minor, contract: 'v1beta2' }));
    const metadata = { apiVersion: 'clusterctl.cluster.x-k8s.io/v1alpha3', kind: 'Metadata', releaseSeries };
    const providers = PROVIDERS.map(({ entry, name, type }) => {
      const files = MINORS.map((minor) => {
        workspace.file(`${entry}/v1.${minor}.0/metadata.yaml`, metadata);
        const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: entry } };
        return workspace.file(`${entry}/v1.${minor}.0/components.yaml`, namespace);
      });
      return { name, type, url: files.at(-1) };
    });
    const url = workspace.file('cert-manager/v1.0.0/cert-manager.yaml', '');
    config = workspace.file('clusterctl.yaml', { providers, 'cert-manager': { url, version: 'v1.0.0' } });
  });

  it('substitutes variables as the capi provider does', () => {
    const text = SUBSTITUTIONS.map(([written], index) => `  case${index}: '${written}'`).join('\n');
    const file = workspace.file('cases.yaml', `cases:\n${text}\n`);
    const printed = execFileSync(clusterctl, ['generate', 'yaml', '--from', file], { env: { ...env, ...VARIABLES } });
    const ours = substitute(`cases:\n${text}\n`, file, (name) => VARIABLES[name]);
    expect(parse(ours)).to.deep.equal(parse(printed.toString()));
  });

  it('installs and upgrades in order, to versions and to a contract, and refuses in its own words', async () => {
    const at = (version: string) => ({ providers: PROVIDERS.map(({ entry }) => `${entry}:${version}`) });
    const plan = workspace.plan([
      { action: 'create providers', with: at('v1.13.0') },
      'verify providers order',
      { action: 'update providers', with: at('v1.14.0') },
      'verify providers order',
      { action: 'update providers', with: at('v1.99.0'), expect: { refused: 'does not match any release series' } },
      { action: 'update providers', with: { providers: 'v1beta2' } },
      'verify providers order',
      'verify providers webhooks',
    ]);
    const flags = ['--kubeconfig', management.kubeconfig, '--clusterctl', clusterctl, '--clusterctl-config', config];
    const { report } = await workspace.expectExit(0, ['plan', plan, '--provider', 'capi', ...flags], { env });
    const order = PROVIDERS.map(({ entry }) => entry)
      .reverse()
      .join(', then ');
    const orders = report.steps.filter(({ action }: any) => action === 'verify providers order');
    expect(orders.map(({ message }: any) => message)).to.deep.equal([order, order, order]);
    expect(stepOf(report, 'verify providers webhooks')).to.include({ status: 'skipped' });
  });
});
