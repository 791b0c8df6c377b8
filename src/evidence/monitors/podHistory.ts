import type { Node, Pod } from '../../kube/resources.js';
import { isTrue } from '../../kube/status.js';
import { isLongLived, type PodSummary, summarizePod } from '../state/pods.js';

export interface PodRecord {
  /** Every pod that was seen, however briefly. */
  seen: PodSummary[];
  /** The uids of the pods that were evicted, or that left a node which was cordoned or gone. */
  drained: string[];
  /** The uids of all pods that left, for whatever reason. */
  left: string[];
}

/** Tells the pods that a drain moved from those that went for another reason. */
export class PodHistory {
  private readonly seen = new Map<string, PodSummary>();
  private readonly left = new Set<string>();
  private readonly drained = new Set<string>();
  private readonly closedNodes = new Set<string>();

  onNode(after: Node | undefined, before: Node | undefined): void {
    const name = (after ?? before)?.metadata.name ?? '';
    if (!after || after.spec?.unschedulable) this.closedNodes.add(name);
    else this.closedNodes.delete(name);
  }

  onPod(after: Pod | undefined, before: Pod | undefined): void {
    const pod = after ?? before;
    const uid = pod?.metadata.uid;
    if (!pod || !uid) return;
    if (!this.seen.has(uid) && isLongLived(pod)) this.seen.set(uid, summarizePod(pod));
    // Only the first sign of leaving counts: a drain that evicts a pod which is terminating already did not cause that.
    if (this.left.has(uid) || (after && !after.metadata.deletionTimestamp)) return;
    this.left.add(uid);
    if (isTrue(pod, 'DisruptionTarget') || this.closedNodes.has(pod.spec?.nodeName ?? '')) this.drained.add(uid);
  }

  record(): PodRecord {
    return { seen: [...this.seen.values()], drained: [...this.drained], left: [...this.left] };
  }
}
