import { availableParallelism } from 'node:os';

/** For every component. Their heaps are small, and collecting each time that one doubles costs much of a start. */
export const GO_SETTINGS = { GOGC: '400' };

/** With two cores, the API server needs one. The others would spend a fifth of their time passing work between two. */
export function environmentOf(program: string): Record<string, string> {
  const isConfined = program !== 'kube-apiserver' && availableParallelism() <= 2;
  return { ...GO_SETTINGS, ...(isConfined && { GOMAXPROCS: '1' }) };
}
