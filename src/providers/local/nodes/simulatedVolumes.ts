import type { V1PersistentVolumeClaim } from '@kubernetes/client-node';
import { ignoreAlreadyExists } from '../../../kube/apiError.js';
import type { Kube } from '../../../kube/client.js';
import { resource, type Stored } from '../../../kube/types.js';

type Claim = Stored<V1PersistentVolumeClaim>;

export const CLAIMS = resource<Claim>('v1', 'PersistentVolumeClaim', 'persistentvolumeclaims');
const VOLUMES = resource('v1', 'PersistentVolume', 'persistentvolumes', 'cluster');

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
  await kube.create(VOLUMES, volume).catch(ignoreAlreadyExists);
}
