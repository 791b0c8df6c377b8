import type { Setting } from '../setting.js';

export const capiSettings = {} as const satisfies Record<string, Setting>;
