import type { Setting } from '../setting.js';

export const upgradeControllerSettings = {} as const satisfies Record<string, Setting>;
