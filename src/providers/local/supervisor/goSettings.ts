import { availableParallelism } from 'node:os';

/** For every component. Their heaps are small, and collecting each time that one doubles costs much of a start. */
export const GO_SETTINGS = { GOGC: '400' };

/** With two cores, the API server needs one. The others would spend a fifth of their time passing work between two. */
export function coreSettings(program: string): Record<string, string> {
  return program !== 'kube-apiserver' && availableParallelism() <= 2 ? { GOMAXPROCS: '1' } : {};
}
