import * as z from 'zod';

const day = z.iso.date();

/** A date or a timestamp, as `YYYY-MM-DD`. */
export const calendarDate = z
  .string({ error: 'expected a date such as 2025-08-13' })
  .refine((text) => day.safeParse(text.replace(/[T ]\d\d:.*/, '')).success, 'expected a date such as 2025-08-13')
  .transform((text) => text.slice(0, 10));
