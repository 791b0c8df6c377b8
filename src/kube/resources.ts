import type * as k8s from '@kubernetes/client-node';
import { resource, type Stored } from './types.js';

export type Node = Stored<k8s.V1Node>;
export type Pod = Stored<k8s.V1Pod>;
export type Budget = Stored<k8s.V1PodDisruptionBudget>;
export type EndpointSlice = Stored<k8s.V1EndpointSlice>;
export type Job = Stored<k8s.V1Job>;
export type Secret = Stored<k8s.V1Secret>;
export type CustomResourceDefinition = Stored<k8s.V1CustomResourceDefinition>;

export const NODES = resource<Node>('v1', 'Node', 'nodes', 'cluster');
export const NAMESPACES = resource<Stored<k8s.V1Namespace>>('v1', 'Namespace', 'namespaces', 'cluster');
export const PODS = resource<Pod>('v1', 'Pod', 'pods');
export const SERVICES = resource<Stored<k8s.V1Service>>('v1', 'Service', 'services');
export const EVENTS = resource<Stored<k8s.CoreV1Event>>('v1', 'Event', 'events');
export const SECRETS = resource<Secret>('v1', 'Secret', 'secrets');
export const CONFIG_MAPS = resource<Stored<k8s.V1ConfigMap>>('v1', 'ConfigMap', 'configmaps');
export const SERVICE_ACCOUNTS = resource<Stored<k8s.V1ServiceAccount>>('v1', 'ServiceAccount', 'serviceaccounts');
export const DEPLOYMENTS = resource<Stored<k8s.V1Deployment>>('apps/v1', 'Deployment', 'deployments');
export const REPLICA_SETS = resource<Stored<k8s.V1ReplicaSet>>('apps/v1', 'ReplicaSet', 'replicasets');
export const STATEFUL_SETS = resource<Stored<k8s.V1StatefulSet>>('apps/v1', 'StatefulSet', 'statefulsets');
export const DAEMON_SETS = resource<Stored<k8s.V1DaemonSet>>('apps/v1', 'DaemonSet', 'daemonsets');
export const JOBS = resource<Job>('batch/v1', 'Job', 'jobs');
export const LEASES = resource<Stored<k8s.V1Lease>>('coordination.k8s.io/v1', 'Lease', 'leases');
export const BUDGETS = resource<Budget>('policy/v1', 'PodDisruptionBudget', 'poddisruptionbudgets');
export const ENDPOINT_SLICES = resource<EndpointSlice>('discovery.k8s.io/v1', 'EndpointSlice', 'endpointslices');
export const CRDS = resource<CustomResourceDefinition>(
  'apiextensions.k8s.io/v1',
  'CustomResourceDefinition',
  'customresourcedefinitions',
  'cluster',
);
