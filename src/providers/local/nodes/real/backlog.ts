import type { Pod } from '../../../../kube/resources.js';
import { podName } from '../../../../kube/status.js';

/** Makes a kubelet log each pod that it has dealt with, which nothing in its API tells. */
export const BACKLOG_FLAG = '--vmodule=pod_workers=4';
const SYNCED = /"Processing pod event done".* podUID="?([\w-]+)/g;

/**
 * What a kubelet that has just started has yet to do or to report. Its node is Ready well before it has looked at each
 * pod, and until then the API still shows containers that it is about to restart, or that a restore only remembers.
 */
export function backlogOf(node: string, pods: readonly Pod[], kubeletLog: string, tasks: readonly string[]): string[] {
  const runningIds = ({ status }: Pod): string[] =>
    [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])].flatMap(
      ({ state, containerID = '' }) => (state?.running ? containerID.replace(/^.*:\/\//, '') : []),
    );
  const running = pods.filter((pod) => runningIds(pod).length > 0);
  const synced = new Set([...kubeletLog.matchAll(SYNCED)].map(([, uid]) => uid));
  // A static pod has another uid in the API than in its kubelet.
  const waiting = running.filter(
    ({ metadata }) => !synced.has(metadata.annotations?.['kubernetes.io/config.mirror'] ?? metadata.uid),
  );
  const stale = running.filter((pod) => runningIds(pod).some((id) => !tasks.includes(id)));
  return [
    ...waiting.map((pod) => `the kubelet of ${node} has not taken up pod ${podName(pod)}`),
    ...stale.map((pod) => `the status of pod ${podName(pod)} names a container that is not running`),
  ];
}
