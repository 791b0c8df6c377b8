export const REDACTED = '[redacted]';

// Blanking every "true" or "5432" would make reports unreadable, and would give the value away by its context.
const SHORTEST_SECRET = 6;

const CREDENTIALS = [
  /-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)/g,
  /\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}/g,
  /(?<=\bBearer )[\w.~+/=-]{16,}/g,
  /(?<=\b(?:client-key-data|token): )[\w.~+/=-]{16,}/g,
  /(?<=:\/\/[^\s/:@]{1,200}:)[^\s/@]+(?=@)/g,
];

// A secret that happens to equal "passed" or a step's id must not change what an event means.
const STRUCTURAL_KEYS = new Set(['type', 'status', 'severity', 'level', 'kind', 'step', 'id', 'action', 'phase']);

/** Keeps credentials, and the secret values that it was told of, out of whatever is written. */
export class Redactor {
  /** By their first characters, so that blanking takes no longer for thousands of secrets than for one. */
  private readonly secrets = new Map<string, Set<string>>();

  add(secret: string): void {
    const trimmed = secret.trim();
    if (trimmed.length < SHORTEST_SECRET) return;
    for (const spelling of [trimmed, Buffer.from(secret).toString('base64'), JSON.stringify(trimmed).slice(1, -1)]) {
      const start = spelling.slice(0, SHORTEST_SECRET);
      this.secrets.set(start, (this.secrets.get(start) ?? new Set<string>()).add(spelling));
    }
  }

  text(text: string): string {
    let result = '';
    let copied = 0;
    for (let at = 0; this.secrets.size > 0 && at < text.length; at++) {
      const candidates = this.secrets.get(text.slice(at, at + SHORTEST_SECRET));
      const length =
        candidates &&
        [...candidates].reduce(
          (most, secret) => (text.startsWith(secret, at) ? Math.max(most, secret.length) : most),
          0,
        );
      if (!length) continue;
      result += text.slice(copied, at) + REDACTED;
      copied = at + length;
      at = copied - 1;
    }
    return CREDENTIALS.reduce((blanked, pattern) => blanked.replace(pattern, REDACTED), result + text.slice(copied));
  }

  /** Whether the text has something in it that would be blanked. */
  reveals(text: string): boolean {
    if (text.length < SHORTEST_SECRET) return false;
    return this.secrets.size === 0 ? holdsCredential(text) : this.text(text) !== text;
  }

  value<T>(value: T): T {
    const replacer = (key: string, item: unknown): unknown =>
      typeof item === 'string' && !STRUCTURAL_KEYS.has(key) ? this.text(item) : item;
    return JSON.parse(JSON.stringify(value, replacer)) as T;
  }
}

export function holdsCredential(text: string): boolean {
  return CREDENTIALS.some((pattern) => text.search(pattern) >= 0);
}
