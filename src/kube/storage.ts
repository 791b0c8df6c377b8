import type * as k8s from '@kubernetes/client-node';
import { resource, type Stored } from './types.js';

export type Claim = Stored<k8s.V1PersistentVolumeClaim>;
export type PersistentVolume = Stored<k8s.V1PersistentVolume>;

export const CLAIMS = resource<Claim>('v1', 'PersistentVolumeClaim', 'persistentvolumeclaims');
export const PERSISTENT_VOLUMES = resource<PersistentVolume>('v1', 'PersistentVolume', 'persistentvolumes', 'cluster');
export const STORAGE_CLASSES = resource<Stored<k8s.V1StorageClass>>(
  'storage.k8s.io/v1',
  'StorageClass',
  'storageclasses',
  'cluster',
);
