import { Transient } from '../../../src/errors.js';
import { MINUTE } from '../../../src/input/duration.js';
import { counted } from '../../../src/input/quote.js';
import { defineAction } from '../../../src/plan/action.js';
import { readyMembers } from '../../../src/plan/members.js';

export default defineAction({
  description: 'Waits until exactly three control-plane members are ready',
  timeoutMs: 25 * MINUTE,
  async run(context) {
    const members = await readyMembers(context, 'master');
    if (members.length !== 3)
      throw new Transient(`the control plane has ${counted(members.length, 'ready member')}, expected 3`);
    return { message: `ready: ${members.join(', ')}` };
  },
});
