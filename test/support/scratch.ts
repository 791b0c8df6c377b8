import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { stringify } from 'yaml';

export const root = fileURLToPath(new URL('../..', import.meta.url));

export const fixture = (...parts: string[]) => join(root, 'test', 'fixtures', ...parts);

const made: string[] = [];

process.on('exit', () => {
  for (const folder of made) {
    // A failed test must not leave a kept cluster running. Its supervisor removes it on SIGTERM.
    const left = processesUnder(folder);
    for (const { pid, command } of left) if (command.includes('supervisor.main')) process.kill(pid, 'SIGTERM');
    if (left.length === 0) rmSync(folder, { recursive: true, force: true });
  }
});

/** A folder that goes when the tests end. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'kubecnfm-test-'));
  made.push(folder);
  return folder;
}

/** Writes text or bytes as they are, and anything else as YAML. */
export function writeFile(folder: string, name: string, content: unknown) {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === 'string' || content instanceof Uint8Array ? content : stringify(content));
  return path;
}

/** The processes of local clusters whose records are under this folder. */
export function processesUnder(folder: string) {
  return readdirSync('/proc').flatMap((pid) => {
    try {
      if (!/^\d+$/.test(pid) || !readFileSync(`/proc/${pid}/environ`, 'utf8').includes(`_KUBECNFM_CLUSTER=${folder}/`))
        return [];
      return { pid: Number(pid), command: readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ') };
    } catch {
      return [];
    }
  });
}
