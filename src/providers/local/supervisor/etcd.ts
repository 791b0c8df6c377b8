import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../../base/errors.js';
import { Kube } from '../../../kube/client.js';
import { versionOf } from '../../../releases/release.js';
import type { ClusterFolder } from '../folder.js';
import { Component, type Launch } from './component.js';
import { etcdFlags, etcdMemberFlags, type Flags, localUrl, toArguments } from './flags.js';
import { coreSettings } from './goSettings.js';
import type { MemberReport } from './members.js';
import { fitCommand } from './ownFlags.js';
import { restoreCommand, runTool } from './restoreCommand.js';

export interface EtcdBuild {
  release: string;
  programs: string;
}

export interface EtcdSetup {
  flags: string[];
  port: number;
  peerPort: number;
}

/** What etcd says of itself. The last two are minors with a patch of 0, and `storage` is known from 3.6 on. */
export interface EtcdVersions {
  etcdserver: string;
  etcdcluster: string;
  storage?: string;
}

const IN_PROGRESS = 'downgrade job in progress';

/** The cluster's one etcd member, whose program may be swapped. */
export class Etcd {
  component?: Component;
  private downgradedFrom?: EtcdBuild;
  private readonly client: Kube;

  constructor(
    private readonly folder: ClusterFolder,
    readonly setup: EtcdSetup,
    private build: EtcdBuild,
    private readonly onCrash: Launch['onCrash'],
  ) {
    const [ca, cert, key] = ['etcd-ca.crt', 'etcd-client.crt', 'etcd-client.key'].map((name) =>
      readFileSync(folder.file('pki', name)),
    );
    this.client = Kube.connect({ server: localUrl(setup.port), options: () => Promise.resolve({ ca, cert, key }) });
  }

  versions(): Promise<EtcdVersions> {
    return this.client.json<EtcdVersions>({ path: '/version' });
  }

  async report(): Promise<MemberReport | undefined> {
    const status = this.component?.status();
    const said = status?.state === 'ready' ? await this.versions().catch(() => undefined) : undefined;
    return status && { ...status, version: said && `v${said.etcdserver}` };
  }

  /** Stops what runs and starts this build on the same data, unless it is running already. */
  async run(build = this.build, more: Flags = {}): Promise<void> {
    if (this.component?.isRunning && build.release === this.build.release) return;
    const { flags, port, peerPort } = this.setup;
    const own = { ...etcdFlags(this.folder, port, peerPort), ...more };
    const fitted = await fitCommand(join(build.programs, 'etcd'), own, flags);
    await this.component?.stop();
    this.build = build;
    this.component = new Component({
      name: 'etcd',
      release: build.release,
      ...fitted,
      cwd: this.folder.path,
      env: { ...process.env, ...coreSettings('etcd') },
      logFile: this.folder.file('logs', 'etcd.log'),
      probe: () => this.client.text({ path: '/health', timeoutMs: 2000 }),
      onCrash: this.onCrash,
    });
  }

  async snapshot(file: string): Promise<void> {
    await this.etcdctl(['snapshot', 'save', this.folder.file(file)]);
  }

  /** Has etcd rewrite its data for this minor, which it goes on to do in the background. Resolves with its refusal, if any. */
  async enableDowngrade(minor: string): Promise<string | undefined> {
    this.downgradedFrom = this.build;
    if ((await this.versions()).etcdcluster.startsWith(`${minor}.`)) return undefined;
    const refusal = (await this.downgrade('validate', minor)) ?? (await this.downgrade('enable', minor));
    return refusal?.includes(IN_PROGRESS) ? undefined : refusal;
  }

  /** The older etcd closes a downgrade by itself, some seconds after its start. Until then it could not go up again. */
  async isDowngrading(): Promise<boolean> {
    const { major, minor } = versionOf({ version: this.build.release });
    const refusal = this.downgradedFrom && (await this.downgrade('validate', `${major}.${minor - 1}`));
    return refusal?.includes(IN_PROGRESS) ?? false;
  }

  /** Resolves with whether revisions were bumped. If not they go back with the data, and every client must be restarted. */
  async restore(file: string, build = this.build): Promise<boolean> {
    const { tool, args, bumpsRevisions } = await restoreCommand(build.programs);
    await this.component?.stop();
    rmSync(this.folder.file('etcd'), { recursive: true, force: true });
    const member = toArguments(etcdMemberFlags(this.folder, this.setup.peerPort));
    await runTool(join(build.programs, tool), [...args, this.folder.file(file), ...member]);
    await this.run(build);
    return bumpsRevisions;
  }

  /** Resolves with etcd's refusal, if any. The etcdctl of 3.5 lacks this command. */
  private async downgrade(verb: 'validate' | 'enable', minor: string): Promise<string | undefined> {
    try {
      await this.etcdctl(['downgrade', verb, minor], this.downgradedFrom);
      return undefined;
    } catch (error) {
      const refusal = /^Error: .*?(etcdserver: .*)/m.exec(messageOf(error))?.[1];
      if (!refusal) throw error;
      return refusal;
    }
  }

  private async etcdctl(args: readonly string[], { programs } = this.build): Promise<void> {
    const pki = (name: string): string => this.folder.file('pki', name);
    const access = {
      endpoints: localUrl(this.setup.port),
      cacert: pki('etcd-ca.crt'),
      cert: pki('etcd-client.crt'),
      key: pki('etcd-client.key'),
    };
    await runTool(join(programs, 'etcdctl'), [...toArguments(access), ...args]);
  }
}
