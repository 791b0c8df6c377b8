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
  private secrets: string[] = [];

  add(secret: string): void {
    const trimmed = secret.trim();
    if (trimmed.length < SHORTEST_SECRET || this.secrets.includes(trimmed)) return;
    const spellings = [trimmed, Buffer.from(secret).toString('base64'), JSON.stringify(trimmed).slice(1, -1)];
    this.secrets = [...new Set([...this.secrets, ...spellings])].sort((a, b) => b.length - a.length);
  }

  text(text: string): string {
    const known = this.secrets.reduce((result, secret) => result.replaceAll(secret, REDACTED), text);
    return CREDENTIALS.reduce((result, pattern) => result.replace(pattern, REDACTED), known);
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
