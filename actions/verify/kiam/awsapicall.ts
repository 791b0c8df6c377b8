import { Failure } from '../../../src/errors.js';
import { follows } from '../../../src/evidence/probes/namespace.js';
import { MINUTE } from '../../../src/input/duration.js';
import { JOBS, type Pod } from '../../../src/kube/resources.js';
import { conditionOf, isTrue } from '../../../src/kube/status.js';
import { one, until } from '../../../src/kube/until.js';
import { defineAction } from '../../../src/plan/action.js';
import { KIAM_TEST, KIAM_TEST_PODS } from '../../../src/plan/kiam.js';
import { KIAM } from '../../../src/providers/platformCapabilities.js';

const JOB = `Job ${KIAM_TEST.namespace}/${KIAM_TEST.name}`;

export default defineAction({
  description: 'Waits until the Job that calls AWS with a role from kiam has succeeded',
  needs: [KIAM.name],
  timeoutMs: 10 * MINUTE,
  plan: follows('create kiam awsapicall'),
  async run(context) {
    const queries = { jobs: one(JOBS, KIAM_TEST), pods: KIAM_TEST_PODS };
    await until(await context.kube(), context, queries, ({ jobs: [job], pods }) => {
      if (!job) throw new Error(`${JOB} does not exist; \`create kiam awsapicall\` starts it`);
      if (isTrue(job, 'Complete')) return [];
      const words = lastWords(pods);
      if (isTrue(job, 'Failed'))
        throw new Failure(`${JOB} failed: ${words ?? conditionOf(job, 'Failed')?.message ?? 'it gives no reason'}`);
      return [`${JOB} has not succeeded${words ? `: ${words}` : ''}`];
    });
  },
});

function lastWords(pods: Pod[]): string | undefined {
  return pods
    .flatMap(({ status }) => status?.containerStatuses ?? [])
    .map(({ state }) => (state?.terminated ?? state?.waiting)?.message?.trim())
    .findLast(Boolean);
}
