import * as z from 'zod';
import { parseWith, scalarText, strictObject } from '../../input/schema.js';
import type { YamlDocument } from '../../input/yaml.js';
import { type Release, RELEASE_STATES } from '../release.js';
import { parseVersion } from '../version.js';
import { calendarDate } from './date.js';

const version = scalarText.refine(parseVersion, 'expected a version such as v1.34.3');

/** One release of the project's own format: a version, alone or with what is known of it. */
export const releaseSchema = z.union([
  strictObject({
    version,
    date: calendarDate.optional(),
    state: z.enum(RELEASE_STATES).optional(),
    image: z.string().optional(),
    notes: z.string().optional(),
  }),
  version,
]);

const channelSchema = strictObject({ releases: z.array(releaseSchema).min(1) });

export function readOwnList(document: YamlDocument): Release[] {
  const { releases } = parseWith(channelSchema, document);
  return releases.map((entry) => (typeof entry === 'string' ? { version: entry } : entry));
}
