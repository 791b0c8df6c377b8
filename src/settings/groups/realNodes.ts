import type { Setting } from '../setting.js';

export const realNodesSettings = {} as const satisfies Record<string, Setting>;
