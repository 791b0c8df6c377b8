import { APPLIED } from '../../../src/evidence/applied.js';
import { removeObjects } from '../../../src/evidence/manifests/remove.js';
import { live } from '../../../src/evidence/recording.js';
import { MINUTE } from '../../../src/input/duration.js';
import { counted } from '../../../src/input/quote.js';
import { defineAction } from '../../../src/plan/action.js';

export default defineAction({
  description:
    'Deletes the canary and the manifests that a plan created on a cluster that stays. Added to such plans by itself',
  teardown: true,
  timeoutMs: 10 * MINUTE,
  async run(context) {
    const { facts } = context.run;
    live.get(facts)?.monitors?.cancel();
    const refs = facts.get(APPLIED).flatMap(({ ref, removeAtEnd }) => (removeAtEnd ? ref : []));
    return { message: counted(refs.length && (await removeObjects(context, refs)), 'object') };
  },
});
