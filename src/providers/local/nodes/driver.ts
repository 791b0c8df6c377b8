export interface NodeSpec {
  name: string;
  release: string;
  /** The folder of that release's programs. */
  programs: string;
}

/** Runs a cluster's nodes, inside its supervisor. */
export interface NodeDriver {
  /** Adds the node, or restarts it on another release. */
  run(spec: NodeSpec): Promise<void>;
  /** Forgets what the nodes knew of the cluster, whose datastore has gone back in time. */
  resync(): Promise<void>;
  /** Removes whatever the nodes hold on the host, other than the cluster's folder. */
  destroy(): Promise<void>;
}
