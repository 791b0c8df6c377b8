import { parseDuration } from '../../input/duration.js';
import { matching, type Setting, text, wholeNumber } from '../setting.js';

const objectName = matching(/^[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?$/, 'the name of a Kubernetes object');
const image = matching(/^[\w][\w./:@-]*$/, 'an image reference');

export const upgradeControllerSettings = {
  upgradeConcurrency: {
    flag: 'upgrade-concurrency',
    variable: 'UPGRADE_CONCURRENCY',
    placeholder: 'N',
    description: 'How many agents, or Elemental nodes, are upgraded at once',
    parse: wholeNumber(1, 1000),
    default: '1',
    byProvider: true,
  },
  sucNamespace: {
    flag: 'suc-namespace',
    variable: 'SUC_NAMESPACE',
    placeholder: 'NAME',
    description: 'The namespace that the system-upgrade-controller watches',
    parse: objectName,
    default: 'system-upgrade',
    byProvider: true,
  },
  sucServiceAccount: {
    flag: 'suc-service-account',
    variable: 'SUC_SERVICE_ACCOUNT',
    placeholder: 'NAME',
    description: 'The service account of the server and agent Plans',
    parse: objectName,
    default: 'system-upgrade',
    byProvider: true,
  },
  sucPlans: {
    flag: 'suc-plans',
    variable: 'SUC_PLANS',
    placeholder: 'FILE',
    description: 'Your own Plans, applied in place of the written ones',
    parse: text,
    path: true,
    byProvider: true,
  },
  upgradeImage: {
    flag: 'upgrade-image',
    variable: 'UPGRADE_IMAGE',
    placeholder: 'IMAGE',
    description: 'The image of the server and agent Plans. Default: rancher/k3s-upgrade or rancher/rke2-upgrade',
    parse: image,
    byProvider: true,
  },
  prepareImage: {
    flag: 'prepare-image',
    variable: 'PREPARE_IMAGE',
    placeholder: 'IMAGE',
    description: "An image with sh and kubectl for the example prepare step of pl022. Default: the example's own",
    parse: image,
    byProvider: true,
  },
  nodesWithWork: {
    flag: 'nodes-with-work',
    variable: 'NODES_WITH_WORK',
    placeholder: 'LIST',
    description: 'The nodes that the prepare step of pl022 must not skip. Default: one agent, or none with --suc-plans',
    parse: (value) =>
      value
        .split(/[\s,]+/)
        .filter(Boolean)
        .map(objectName),
    byProvider: true,
  },
  downstreamKubeconfig: {
    flag: 'downstream-kubeconfig',
    variable: 'DOWNSTREAM_KUBECONFIG',
    placeholder: 'PATH',
    description: "Reaches the cluster of Elemental's nodes",
    parse: text,
    path: true,
    byProvider: true,
  },
  downstreamContext: {
    flag: 'downstream-context',
    variable: 'DOWNSTREAM_CONTEXT',
    placeholder: 'NAME',
    description: 'The context of that cluster, in --downstream-kubeconfig or else in --kubeconfig',
    parse: text,
    byProvider: true,
  },
  elementalCluster: {
    flag: 'elemental-cluster',
    variable: 'ELEMENTAL_CLUSTER',
    placeholder: 'NAME',
    description: "Fleet's name for the downstream cluster",
    parse: objectName,
    byProvider: true,
  },
  elementalNamespace: {
    flag: 'elemental-namespace',
    variable: 'ELEMENTAL_NAMESPACE',
    placeholder: 'NAME',
    description: "The namespace of Elemental's objects on the management cluster",
    parse: objectName,
    default: 'fleet-default',
    byProvider: true,
  },
  elementalChannel: {
    flag: 'elemental-channel',
    variable: 'ELEMENTAL_CHANNEL',
    placeholder: 'NAME',
    description: 'A ManagedOSVersionChannel that exists already, in place of --channel',
    parse: objectName,
    byProvider: true,
  },
  channelWriterImage: {
    flag: 'channel-writer-image',
    variable: 'CHANNEL_WRITER_IMAGE',
    placeholder: 'IMAGE',
    description: "An image with sh, which hands the run's own copy of a channel to the Elemental operator",
    parse: image,
    default: 'busybox:1.37',
    byProvider: true,
  },
  quietPeriod: {
    flag: 'quiet-period',
    variable: 'QUIET_PERIOD',
    placeholder: 'DURATION',
    description: 'How long `verify nodes untouched` watches for an upgrade that nobody asked for',
    parse: parseDuration,
    default: '2m',
    byProvider: true,
  },
} as const satisfies Record<string, Setting>;
