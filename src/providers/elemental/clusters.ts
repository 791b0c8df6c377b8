import type { Settings } from '../../settings/table.js';
import { NamedCluster } from '../suc/connection.js';
import { LOCAL_NAMESPACE } from './resources.js';

export function downstreamOf(settings: Settings): NamedCluster {
  const { kubeconfig, downstreamKubeconfig, downstreamContext: context, elementalNamespace } = settings;
  if (downstreamKubeconfig || context)
    return new NamedCluster({ kubeconfig: downstreamKubeconfig ?? kubeconfig, context });
  if (elementalNamespace === LOCAL_NAMESPACE) return new NamedCluster(settings);
  return new NamedCluster({}, '--downstream-kubeconfig or --downstream-context');
}
