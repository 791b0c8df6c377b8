import { readdirSync, readFileSync } from 'node:fs';

/** A child of this process, if it has one. */
export function childOf(parent: number | undefined): number | undefined {
  const isChild = (pid: string): boolean => {
    try {
      return /\) \S (\d+) [^)]*$/.exec(readFileSync(`/proc/${pid}/stat`, 'utf8'))?.[1] === String(parent);
    } catch {
      return false;
    }
  };
  const child = readdirSync('/proc').findLast((name) => /^\d+$/.test(name) && isChild(name));
  return child === undefined ? undefined : Number(child);
}
