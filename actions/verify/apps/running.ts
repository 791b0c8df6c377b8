import { MINUTE } from '../../../src/input/duration.js';
import { DAEMON_SETS, DEPLOYMENTS, STATEFUL_SETS } from '../../../src/kube/resources.js';
import { until } from '../../../src/kube/until.js';
import { defineAction } from '../../../src/plan/action.js';
import { appInputs, expectedApps, runningProblems } from '../../../src/plan/apps.js';
import { APPS } from '../../../src/providers/platformCapabilities.js';

const WORKLOADS = {
  deployments: { resource: DEPLOYMENTS },
  daemonSets: { resource: DAEMON_SETS },
  statefulSets: { resource: STATEFUL_SETS },
};

export default defineAction({
  description: 'Waits until every app of the release, and all of kube-system, is rolled out and ready',
  inputs: appInputs,
  needs: [APPS.name],
  timeoutMs: 15 * MINUTE,
  plan: expectedApps,
  async run(context, expected) {
    await until(await context.kube(), context, WORKLOADS, (seen) =>
      runningProblems(expected, Object.values(seen).flat()),
    );
    return { message: `running: ${expected.map(({ name }) => name).join(', ')}` };
  },
});
