import { ignoreAlreadyExists } from '../../../kube/apiError.js';
import type { Kube } from '../../../kube/client.js';
import { type Claim, PERSISTENT_VOLUMES } from '../../../kube/storage.js';

/** Gives a waiting claim a volume that holds nothing, so that its pods can be scheduled and their workload tested. */
export async function provideVolume(
  kube: Kube,
  { metadata: { name, namespace, uid }, spec, status }: Claim,
): Promise<void> {
  if (status?.phase !== 'Pending' || !spec || spec.volumeName || spec.selector) return;
  const { accessModes, storageClassName, volumeMode, resources } = spec;
  const volume = {
    metadata: { name: `simulated-${uid}` },
    spec: {
      accessModes,
      storageClassName,
      volumeMode,
      capacity: { storage: resources?.requests?.storage },
      claimRef: { name, namespace, uid },
      hostPath: { path: '/simulated' },
    },
  };
  await kube.create(PERSISTENT_VOLUMES, volume).catch(ignoreAlreadyExists);
}
