import { MINUTE } from '../../base/duration.js';
import { messageOf } from '../../base/errors.js';
import { withDeadline } from '../../base/time.js';
import type { Kube } from '../../kube/client.js';
import { awaitControllers } from '../../kube/controllers.js';
import { drain, setCordon } from '../../kube/drain.js';
import { NODES } from '../../kube/resources.js';
import { nodeProblems } from '../../kube/status.js';
import { one, until } from '../../kube/until.js';
import type { Interval } from '../../cluster/capability.js';
import type { Change, Target } from '../../cluster/provider.js';
import { compareEtcd } from './etcd/choice.js';
import { etcdBuild, moveEtcd } from './etcd/move.js';
import { goesUp, memberBuild, type Mode, nodeRelease } from './layout.js';
import { belongsTo } from './nodes/driver.js';
import { awaitMembers } from './observe.js';
import { CONTROLLERS, isApiServer, type Operator } from './operator.js';

const CONTROLLERS_PATIENCE_MS = MINUTE;
const MANY_PODS = 20;

interface NodeMove {
  name: string;
  current: string;
  release: string;
  isLast: boolean;
}

export interface ChangeOptions {
  mode: Mode;
  /** The version that etcd is to move to, if it moves. */
  etcd?: string;
  onEtcdRestart: (away: Interval) => void;
  /** Whether a node is emptied before its release changes. */
  drains: boolean;
  drainStallMs: number;
  /** Nodes that this cluster's changes have cordoned and not yet uncordoned, so that a later change can finish the job. */
  cordoned: { get: () => string[]; set: (names: string[]) => void };
}

/** Moves a cluster between releases in the order that the version skew policy asks for. Each part is safe to repeat. */
export class RollingChange {
  private readonly target: Target;

  constructor(
    private readonly operator: Operator,
    private readonly kube: Kube,
    private readonly change: Change,
    private readonly options: ChangeOptions,
  ) {
    this.target = { release: change.to, change };
  }

  /** On the same etcd data. As with kubeadm, etcd goes up first, and so it comes down last. */
  async inPlace(): Promise<void> {
    const { operator, options } = this;
    if (!options.etcd) return this.moveKubernetes();
    const { state, release } = await operator.control.call('awaitStart', 'etcd');
    // Nothing else can move while etcd is broken.
    const etcdFirst = state !== 'ready' || compareEtcd(options.etcd, release) >= 0;
    if (!etcdFirst) await this.moveKubernetes();
    options.onEtcdRestart(await moveEtcd(operator, options.etcd));
    if (etcdFirst) await this.moveKubernetes();
    else await awaitMembers(operator.control, operator.step);
  }

  /** Nothing may ever be newer than an API server, so the way down is the way up in reverse. */
  private async moveKubernetes(): Promise<void> {
    if (goesUp(this.change)) {
      await this.moveApiServers();
      await this.moveControllers();
      await this.moveNodes();
      return;
    }
    // An upgrade that broke an API server must be able to come back, though no node can be drained without one.
    await this.moveApiServers(
      (await this.operator.control.call('report')).filter(({ state }) => state !== 'ready').map(({ name }) => name),
    );
    await this.moveNodes();
    await this.moveControllers();
    // What new controllers do by themselves must have begun before the API goes away. They would put off what fails
    // for ever longer, and it could then come after the checks.
    await this.letControllersCatchUp();
    await this.moveApiServers();
  }

  /** It only warns if they do not, since a cluster that the update has broken must still go back. */
  private async letControllersCatchUp(): Promise<void> {
    const { step } = this.operator;
    const silent = (): Error => new Error('they have not caught up');
    const wait = (signal: AbortSignal): Promise<void> =>
      awaitControllers(this.kube.within(signal), { signal, waiting: (why) => step.waiting(why) }, 'kube-system');
    await withDeadline(CONTROLLERS_PATIENCE_MS, silent, wait, step.signal).catch((error: unknown) => {
      step.signal.throwIfAborted();
      step.log(`going on without a sign of the controllers: ${messageOf(error)}`, 'warning');
    });
  }

  /** Puts etcd's data back as well, for which the whole control plane stops. Resolves with whether revisions were bumped. */
  async fromSnapshot(file: string): Promise<boolean> {
    const { control, step } = this.operator;
    const { etcd } = this.options;
    // No node can be drained while the update has left etcd broken.
    const canDrain = !etcd || (await control.call('awaitStart', 'etcd')).state === 'ready';
    if (!goesUp(this.change) && canDrain) await this.moveNodes();
    step.waiting('restoring etcd');
    // The supervisor of a kept cluster may be an older one, which answers nothing.
    const bumped = Boolean(await control.call('restore', file, etcd ? etcdBuild(this.operator, etcd) : null));
    await this.operator.awaitStart('etcd');
    if (etcd) step.sawVersion('etcd', etcd);
    step.log(`etcd is restored from the snapshot${etcd ? `, at ${etcd}` : ''}`);
    await this.moveApiServers();
    await control.call('resyncNodes');
    await this.operator.awaitNodeComponents();
    await this.moveControllers();
    await this.operator.awaitKubelets();
    await this.moveNodes();
    return bumped;
  }

  private async moveApiServers(only?: string[]): Promise<void> {
    const { members } = await this.operator.control.call('layout');
    const names = Object.keys(members).filter((name) => isApiServer(name) && (only?.includes(name) ?? true));
    for (const name of names.sort())
      await this.operator.runMembers([name], memberBuild(name, this.target, this.options.mode));
  }

  private async moveControllers(): Promise<void> {
    await this.operator.runMembers(CONTROLLERS, memberBuild('kube-controller-manager', this.target, this.options.mode));
  }

  private async moveNodes(): Promise<void> {
    const { control, step } = this.operator;
    const { mode, cordoned } = this.options;
    const nextMove = async (): Promise<NodeMove | undefined> => {
      const due = Object.entries((await control.call('layout')).nodes)
        .map(([name, current], position) => ({ name, current, release: nodeRelease(position, this.target, mode) }))
        .filter(({ name, current, release }) => current !== release || cordoned.get().includes(name));
      // One that was left cordoned comes first, since the pods of the others need somewhere to go.
      // Else the way down begins with the node that the way up left empty, so that fewer pods move twice.
      const next = due.find(({ name }) => cordoned.get().includes(name)) ?? due.at(goesUp(this.change) ? 0 : -1);
      return next && { ...next, isLast: due.length === 1 };
    };
    let move = await nextMove();
    if (!move) return;
    // What new controllers do by themselves must have begun before a drain replaces the pods and hides it.
    // On the way down the nodes come first, and the controllers are not new yet.
    if (goesUp(this.change)) await awaitControllers(this.kube, step, 'kube-system');
    // A drain may bring about a new simulated node, which has to move too.
    for (; move; move = await nextMove()) await this.moveNode(move);
    await this.operator.awaitKubelets();
  }

  private async moveNode({ name, current, release, isLast }: NodeMove): Promise<void> {
    const { kube, operator } = this;
    const { cordoned, drains, drainStallMs } = this.options;
    // No pod can leave a node whose kubelet or containerd is dead.
    const broken = (await operator.control.call('reportNodes')).some(
      (part) => belongsTo(name, part.name) && part.state === 'crashed',
    );
    const drained = current !== release && drains && !broken;
    // A node that the user had cordoned stays so.
    if (!(await kube.find(NODES, { name }))?.spec?.unschedulable) cordoned.set([...new Set([...cordoned.get(), name])]);
    if (drained) {
      await setCordon(kube, name, true);
      const evicted = await drain(kube, operator.step, name, drainStallMs);
      // A simulated node is back at once, and would get the replacements that are still being made. The way down
      // would then move those twice.
      if (isLast && goesUp(this.change) && evicted > MANY_PODS) await this.letControllersCatchUp();
    }
    await operator.runNode(name, release);
    await until(kube, operator.step, { nodes: one(NODES, { name }) }, ({ nodes }) =>
      nodeProblems(nodes, [name], () => release),
    );
    if (!drained) await operator.awaitKubelets();
    if (cordoned.get().includes(name)) await setCordon(kube, name, false);
    cordoned.set(cordoned.get().filter((other) => other !== name));
    operator.step.log(`${name} is ${drained ? 'drained and ' : ''}ready at ${release}`);
  }
}
