import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { codeOf } from '../errors.js';
import { HOUR } from '../input/duration.js';
import { defaultStateDir } from '../paths.js';
import type { Settings } from '../settings/table.js';

interface Mark {
  pid: number;
  /** Tells the process from a later one that got the same pid. Empty where the system does not say. */
  startedAt: string;
  /** Where the pid means something: machines and containers may share one folder. */
  scope: string;
  keep: Settings['keep'];
  ended?: boolean;
}

// By then a run's labels have expired, which says as much.
const FORGET_AFTER_MS = 30 * 24 * HOUR;

/** Which runs of this machine are alive, so that `gc` need not wait for a dead run's labels to expire. */
export class RunRegister {
  private readonly folder: string;

  constructor({ stateDir = defaultStateDir() }: Pick<Settings, 'stateDir'>) {
    this.folder = join(stateDir, 'runs');
  }

  /** A read-only home must not stop a run. Its labels still say when it expires. */
  enter(runId: string, keep: Mark['keep'], ended = false): void {
    const mark: Mark = { pid: process.pid, startedAt: startOf(process.pid), scope: scope(), keep, ended };
    try {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      writeFileSync(this.file(runId), JSON.stringify(mark));
    } catch {
      // See above.
    }
  }

  remove(runId: string): void {
    if (existsSync(this.file(runId))) rmSync(this.file(runId));
  }

  /** Nothing if this machine does not know the run. */
  lookUp(runId: string): { alive: boolean; keep: Mark['keep'] } | undefined {
    try {
      const mark = JSON.parse(readFileSync(this.file(runId), 'utf8')) as Mark;
      return mark.ended || mark.scope === scope()
        ? { alive: !mark.ended && isAlive(mark), keep: mark.keep }
        : undefined;
    } catch {
      return undefined;
    }
  }

  forgetOld(): void {
    for (const name of existsSync(this.folder) ? readdirSync(this.folder) : []) {
      const modified = statSync(join(this.folder, name), { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
      if (Date.now() - modified > FORGET_AFTER_MS) rmSync(join(this.folder, name), { force: true });
    }
  }

  private file(runId: string): string {
    return join(this.folder, `${encodeURIComponent(runId)}.json`);
  }
}

function scope(): string {
  return `${hostname()} ${existsSync('/proc/self/ns/pid') ? readlinkSync('/proc/self/ns/pid') : ''}`;
}

function startOf(pid: number): string {
  try {
    const [state, ...fields] = readFileSync(`/proc/${pid}/stat`, 'utf8')
      .replace(/^.*\) /s, '')
      .split(' ');
    return state === 'Z' ? 'ended' : `${readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim()} ${fields[18]}`;
  } catch {
    return '';
  }
}

function isAlive({ pid, startedAt }: Mark): boolean {
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (codeOf(error) === 'ESRCH') return false;
  }
  return ['', startedAt].includes(startOf(pid));
}
