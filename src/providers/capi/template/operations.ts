type Operation = (value: string, first: string, second?: string) => string;

/** What each operator of `${NAME<operator>…}` does. Every other one gives a default. */
export const OPERATIONS: Partial<Record<string, Operation>> = {
  length: (value) => String(Buffer.byteLength(value)),
  ',': (value) => value.replace(/^./u, (letter) => letter.toLowerCase()),
  ',,': (value) => value.toLowerCase(),
  '^': (value) => value.replace(/^./u, (letter) => letter.toUpperCase()),
  '^^': (value) => value.toUpperCase(),
  ':': substring,
  '#': (value, glob) => value.slice(matchingLengths(value, glob, 'start').at(0) ?? 0),
  '##': (value, glob) => value.slice(matchingLengths(value, glob, 'start').at(-1) ?? 0),
  '%': (value, glob) => value.slice(0, value.length - (matchingLengths(value, glob, 'end').at(0) ?? 0)),
  '%%': (value, glob) => value.slice(0, value.length - (matchingLengths(value, glob, 'end').at(-1) ?? 0)),
  '/': (value, old, replacement = '') => value.replace(old, () => replacement),
  '//': (value, old, replacement = '') => value.replaceAll(old, () => replacement),
  '/#': (value, old, replacement) =>
    replacement !== undefined && value.startsWith(old) ? replacement + value.slice(old.length) : value,
  '/%': (value, old, replacement) =>
    replacement !== undefined && value.endsWith(old) ? value.slice(0, value.length - old.length) + replacement : value,
};

function substring(value: string, offset: string, length = String(value.length)): string {
  if (![offset, length].every((number) => /^[+-]?\d+$/.test(number))) return value;
  const start = Number(offset) < 0 ? Math.max(0, value.length + Number(offset)) : Number(offset);
  return value.slice(start, start + Number(length));
}

/** The lengths, shortest first, of the beginnings or endings of a value that a glob matches. */
function matchingLengths(value: string, glob: string, side: 'start' | 'end'): number[] {
  const source = glob.replace(/\[\^?[\w.-]+\]|\\?./gs, (token) => {
    if (token.length > 2) return token;
    if (token === '*' || token === '?') return token === '*' ? '.*' : '.';
    return token.slice(-1).replace(/\W/, '\\$&');
  });
  const lengths = Array.from({ length: value.length }, (_, index) => index + 1);
  try {
    const pattern = new RegExp(`^${source}$`, 's');
    return lengths.filter((length) => pattern.test(side === 'start' ? value.slice(0, length) : value.slice(-length)));
  } catch {
    // clusterctl leaves the value as it is when the glob is malformed.
    return [];
  }
}
