import type { Setting } from '../setting.js';

export const giantswarmSettings = {} as const satisfies Record<string, Setting>;
