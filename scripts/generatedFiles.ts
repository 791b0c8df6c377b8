import { envExample } from '../src/settings/example.js';

/** Committed files that follow from the source. `npm run generate` writes them, and a test keeps them current. */
export function generatedFiles(): Promise<Record<string, string>> {
  return Promise.resolve({ '.env.example': envExample() });
}
