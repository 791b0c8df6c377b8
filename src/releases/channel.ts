import * as z from 'zod';
import { parseWith, scalarText, strictObject } from '../input/schema.js';
import { readText } from '../input/text.js';
import { parseYaml } from '../input/yaml.js';
import type { Release } from './release.js';
import { parseVersion } from './version.js';

const channelSchema = strictObject({
  releases: z
    .array(
      strictObject({
        version: scalarText.refine(parseVersion, 'expected a version such as v1.34.3'),
        date: z.iso.date('expected a date such as 2025-08-13').optional(),
        state: z.string().optional(),
        image: z.string().optional(),
        notes: z.string().optional(),
      }),
    )
    .min(1),
});

export function loadChannel(source: string): Promise<Release[]> {
  return Promise.resolve(parseWith(channelSchema, parseYaml(readText(source), source)).releases);
}
