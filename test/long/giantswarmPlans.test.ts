import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { stepOf, Workspace } from '../support/cli.js';
import { KINDS } from '../support/giantswarm/definitions.js';
import { Installation } from '../support/giantswarm/installation.js';
import { root } from '../support/scratch.js';

const actionsThatAre = (report: any, status: string) =>
  report.steps.filter((step: any) => step.status === status).map(({ action }: any) => action);

describe("awscnfm's plans on the giantswarm provider, with stand-in operators", () => {
  const gs = new Installation();
  const registry = { 'image-registry': 'registry.example.invalid' };
  before(() => gs.start());
  after(() => gs.stop());
  beforeEach(() => gs.operator.behave({ apps: true }));
  afterEach(() => gs.reset());

  const passesWhole = async (plan: string, settings: Record<string, string>) => {
    const report = await gs.pass(plan, settings);
    expect(actionsThatAre(report, 'unsupported')).to.deep.equal([]);
    expect(await gs.objects()).to.deep.equal([]);
    return report;
  };

  it('passes pl001 on the newest release', async () => {
    const report = await passesWhole('pl001', registry);
    expect(report.releases.create).to.equal('v14.1.1');
    expect(stepOf(report, 'verify master hostnetworkpod').message).to.match(/^on 3 masters/);
  });

  it('passes pl005, a major upgrade', async () => {
    const report = await passesWhole('pl005', { 'create-release': 'v13.2.0', 'update-release': 'v14.0.0' });
    expect(Object.values(stepOf(report, 'verify cluster updated').observed.nodes)).to.deep.equal([
      'v1.19.4',
      'v1.19.4',
    ]);
    expect(stepOf(report, 'verify cluster intact').status).to.equal('passed');
  });

  it('passes pl007, with a shorter cooldown', async () => {
    const text = readFileSync(join(root, 'plans', 'pl007.yaml'), 'utf8').replace('cooldown: 30m', 'cooldown: 10ms');
    const report = await passesWhole(gs.workspace.file('pl007.yaml', text), registry);
    expect(stepOf(report, 'verify worker ready').message).to.match(/^ready: worker-/);
  });

  it('leaves nothing when it is interrupted', async () => {
    await gs.operator.behave({ absent: true });
    const run = gs.workspace.start(['plan', 'pl006'], { program: 'awscnfm', env: gs.env() });
    await run.logged(/executing action `verify cluster created`/);
    expect(await gs.management.kube.list(KINDS.Cluster)).to.have.length(1);
    run.child.kill('SIGTERM');
    expect((await run.done).status).to.equal(143);
    expect(await gs.objects()).to.deep.equal([]);
  });

  it('has gc remove the cluster of a killed run, with its network pool', async () => {
    await gs.operator.behave({ absent: true });
    const options = {
      program: 'awscnfm',
      env: gs.env({ KUBECNFM_IMAGE_REGISTRY: registry['image-registry'] }),
    } as const;
    const run = gs.workspace.start(['plan', 'pl004'], options);
    await run.logged(/executing action `verify cluster created`/);
    run.child.kill('SIGKILL');
    await run.done;
    expect(await gs.objects()).to.have.length(7);
    await gs.workspace.expectExit(0, ['gc'], options);
    expect(await gs.objects()).to.deep.equal([]);
  });
});

describe("awscnfm's plans on the local provider", () => {
  for (const plan of ['pl001', 'pl007']) {
    it(`passes ${plan}, and reports what it cannot do as unsupported`, async () => {
      const { report } = await new Workspace().expectExit(0, ['plan', plan]);
      expect(actionsThatAre(report, 'passed')).to.include('verify worker ready');
      expect(actionsThatAre(report, 'passed').join()).not.to.match(/apps|kiam|hostnetwork|ebs|netpol/);
      expect(actionsThatAre(report, 'unsupported')).to.include.members([
        'verify worker hostnetworkpod',
        'verify kiam awsapicall',
      ]);
    });
  }

  it('refuses pl004, for want of network pools', async () => {
    expect((await new Workspace().expectExit(2, ['plan', 'pl004'])).stderr).to.include('lacks: network-pools');
  });
});
