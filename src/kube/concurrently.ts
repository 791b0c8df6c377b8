import pMap from 'p-map';

// Enough to hide the network's latency, and few enough for an API server's fair share of one client.
const CONCURRENT_REQUESTS = 8;

export function mapConcurrently<T, R>(items: Iterable<T>, work: (item: T) => Promise<R>): Promise<R[]> {
  return pMap(items, work, { concurrency: CONCURRENT_REQUESTS });
}
