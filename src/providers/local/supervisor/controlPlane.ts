import { prepareAudit } from '../audit.js';
import type { ClusterFolder } from '../folder.js';
import type { Balancer } from './balancer.js';
import type { Launch } from './component.js';
import { apiServerFlags, CONTROLLER_FLAGS, type ControllerName, type Flags } from './flags.js';
import { Member, type MemberSpec } from './members.js';
import { reservePort } from './ports.js';

/** A cluster's API servers and controllers. Each gets its port and flags when it is first run. */
export class ControlPlane {
  readonly members = new Map<string, Member>();
  /** The flags by which an API server reaches the nodes. */
  nodeAccess: Flags = {};
  private readonly headStarts = new Map<string, Promise<void>>();

  constructor(
    private readonly folder: ClusterFolder,
    private readonly balancer: Balancer,
    private readonly onCrash: Launch['onCrash'],
  ) {}

  async run(name: string, spec: MemberSpec): Promise<void> {
    await this.headStarts.get(name);
    await (await this.member(name)).run(spec);
  }

  /** Starts a controller once this API server answers at all, since the server then idles before it is ready. */
  runAhead(name: string, spec: MemberSpec, apiServer: string): void {
    if (this.members.has(name) || this.headStarts.has(name)) return;
    const { answered, component } = this.members.get(apiServer) ?? {};
    const start = async (): Promise<void> => {
      await Promise.race([answered, component?.started]);
      if (component?.isRunning) await (await this.member(name)).runAhead(spec);
    };
    // Whatever goes wrong comes up again when the controller is due.
    this.headStarts.set(
      name,
      start().catch(() => undefined),
    );
  }

  private async member(name: string): Promise<Member> {
    const member = this.members.get(name) ?? (await this.newMember(name));
    this.members.set(name, member);
    return member;
  }

  private async newMember(name: string): Promise<Member> {
    const { folder, balancer, onCrash } = this;
    const port = await reservePort();
    if (name in CONTROLLER_FLAGS) {
      return new Member(folder, name, {
        program: name,
        port,
        flags: CONTROLLER_FLAGS[name as ControllerName](folder, port),
        onCrash,
      });
    }
    const flags = {
      ...apiServerFlags(folder, port),
      ...prepareAudit(folder, name),
      ...this.nodeAccess,
    };
    const rotation = { onReady: () => balancer.add(port), onLeave: () => balancer.remove(port) };
    return new Member(folder, name, { program: 'kube-apiserver', port, flags, onCrash, ...rotation });
  }
}
