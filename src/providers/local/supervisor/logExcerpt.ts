const LAST_LINES = 8;
const TELLING_LINES = 8;
const LONGEST_LINE = 1200;

// klog's error and fatal lines, and what Go programs print before they give up.
const TELLING = /^[EF]\d{4} |^(Error|error|panic|fatal|flag provided)\b|"level":"(error|fatal|panic)"/;
const GIVING_UP = /^F\d{4} |^(Error|error|panic|fatal|flag provided)\b|"command failed"|"level":"(fatal|panic)"/;

/** The lines that explain why a program ended: its last distinct errors, which a stack dump may bury, and its last lines. */
export function logExcerpt(log: string): string[] {
  const lines = log.split('\n').filter((line) => line.trim());
  const lastOfEach = new Map<string, number>();
  for (const [index, line] of lines.entries()) {
    if (TELLING.test(line)) lastOfEach.set(line.replace(/\d+/g, ''), index);
  }
  const telling = new Set([...lastOfEach.values()].sort((a, b) => a - b).slice(-TELLING_LINES));
  return lines
    .filter((_, index) => telling.has(index) || index >= lines.length - LAST_LINES)
    .map((line) => line.slice(0, LONGEST_LINE));
}

/** The one line to put in a message, if the program said why it gave up. */
export function lastWords(excerpt: readonly string[]): string | undefined {
  return excerpt.findLast((line) => GIVING_UP.test(line))?.replace(/^[EF]\d{4} [^\]]*\] /, '');
}
