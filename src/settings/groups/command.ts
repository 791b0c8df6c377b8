import type { Setting } from '../setting.js';

export const commandSettings = {} as const satisfies Record<string, Setting>;
