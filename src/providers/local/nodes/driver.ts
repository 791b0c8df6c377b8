import type { Component } from '../supervisor/component.js';

export interface NodeSpec {
  name: string;
  release: string;
  /** The folder of that release's programs. */
  programs: string;
  /** For the kubelet and kube-proxy. */
  commonFlags?: string[];
  kubeletFlags?: string[];
  /** The user's image archives, to import first. */
  images?: string;
}

/** Runs a cluster's nodes, inside its supervisor. */
export interface NodeDriver {
  /** Adds the node, or restarts it on another release. Its components may still be starting afterwards. */
  run(spec: NodeSpec): Promise<void>;
  /** The programs that the nodes run. */
  components?(): Component[];
  /** The release that each kube-proxy says it is, by its node's name. */
  proxyVersions?(): Promise<Record<string, string>>;
  /** What the kubelets have yet to do or to report since they started. */
  backlog?(): Promise<string[]>;
  /** Forgets what the nodes knew of the cluster, whose datastore has gone back in time. */
  resync(): Promise<void>;
  /** Ends the nodes. What they leave on the host is for `sweep`. */
  destroy(): Promise<void>;
}

export const componentName = (node: string, program: string): string => `${node}/${program}`;

export const belongsTo = (node: string, component: string): boolean => component.startsWith(componentName(node, ''));
