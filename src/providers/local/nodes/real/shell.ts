import { execFile } from 'node:child_process';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';

/** A command that runs these lines in a shell, which stops at the first that fails, and then becomes `next`. */
export function script(lines: readonly string[], next: readonly string[] = []): string[] {
  return ['/bin/sh', '-ec', [...lines, 'exec "$@"'].join('\n'), 'sh', ...next];
}

/** Runs a command to its end. If it fails, the error has `purpose` and the command's own words. */
export async function execute(
  purpose: string,
  [program = '', ...args]: readonly string[],
  signal: AbortSignal,
  input?: Readable,
): Promise<void> {
  const running = promisify(execFile)(program, args, { signal });
  const { stdin } = running.child;
  // A command that stops reading says why by itself.
  if (input && stdin) pipeline(input, stdin).catch(() => undefined);
  await running.catch((error: Error & { stderr?: string }) => {
    throw new Error(`could not ${purpose}: ${error.stderr?.trim() || error.message}`, { cause: error });
  });
}
