import type { Setting } from '../setting.js';

export const extensionsSettings = {} as const satisfies Record<string, Setting>;
