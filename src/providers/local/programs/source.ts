export type Progress = (message: string) => void;

export interface Order {
  /** A Kubernetes release such as `v1.34.3`, or nothing for etcd. */
  release?: string;
  programs: readonly string[];
  /** A private folder for this run's fetching, on the cache's file system. */
  scratch: string;
  signal: AbortSignal;
  progress: Progress;
}

/** Somewhere that programs can be had from. */
export interface Source {
  name: string;
  /** Whether it has this release. Throws if it cannot be asked. */
  has: (release: string, scratch: string) => Promise<boolean>;
  /** Resolves with a folder under `scratch` that holds the whole, verified programs. */
  fetch: (order: Order) => Promise<string>;
}
