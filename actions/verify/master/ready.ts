import { MINUTE } from '../../../src/input/duration.js';
import { summarize } from '../../../src/input/quote.js';
import { defineAction } from '../../../src/plan/action.js';
import { readyMembers } from '../../../src/plan/members.js';

export default defineAction({
  description: 'Waits until every control-plane member is there and ready',
  timeoutMs: 15 * MINUTE,
  run: async (context) => ({ message: `ready: ${summarize(await readyMembers(context, 'master'), ', ')}` }),
});
