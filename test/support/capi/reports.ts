export type Dialect = 'v1beta1' | 'v1beta2';

const TIME = '2025-01-01T00:00:00Z';

function conditions(dialect: Dialect, generation: number, types: Record<string, boolean>) {
  return Object.entries(types).map(([type, holds]) => ({
    type,
    status: holds ? 'True' : 'False',
    lastTransitionTime: TIME,
    ...(dialect === 'v1beta2' && { reason: 'Settled', message: '', observedGeneration: generation }),
  }));
}

/** The statuses of a cluster at rest, in either version of the API. */
export const settledStatus = {
  cluster: (dialect: Dialect, generation: number): any => ({
    observedGeneration: generation,
    conditions: conditions(dialect, generation, {
      [dialect === 'v1beta1' ? 'Ready' : 'Available']: true,
      TopologyReconciled: true,
    }),
    ...(dialect === 'v1beta1'
      ? { infrastructureReady: true, controlPlaneReady: true }
      : { initialization: { infrastructureProvisioned: true, controlPlaneInitialized: true } }),
  }),
  replicas: (dialect: Dialect, generation: number, count: number): any => ({
    observedGeneration: generation,
    replicas: count,
    readyReplicas: count,
    ...(dialect === 'v1beta1'
      ? { updatedReplicas: count, conditions: conditions(dialect, generation, { Available: true, Ready: true }) }
      : {
          upToDateReplicas: count,
          availableReplicas: count,
          conditions: conditions(dialect, generation, { Available: true, MachinesUpToDate: true, RollingOut: false }),
        }),
  }),
  machine: (dialect: Dialect, node: string, kubeletVersion: string): any => {
    const unused = 'architecture bootID containerRuntimeVersion kernelVersion kubeProxyVersion machineID';
    const required = `${unused} operatingSystem osImage systemUUID`.split(' ').map((field) => [field, '']);
    return {
      observedGeneration: 1,
      nodeRef: { name: node },
      nodeInfo: { ...Object.fromEntries(required), kubeletVersion },
      conditions: conditions(dialect, 1, { NodeHealthy: true, Ready: true }),
    };
  },
};
