import type { Context } from 'mocha';

/** Skips a test, or from a `before` hook a suite, and prints why. */
export function skipUnless(context: Context, condition: unknown, reason: string): asserts condition {
  if (condition) return;
  console.log(`      skipped: ${reason}`);
  context.skip();
}

/** A folder of other projects' CRDs, channels and templates, which are not part of this repository. */
export const upstream = process.env.TEST_UPSTREAM_DIR || undefined;
