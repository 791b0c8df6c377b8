import { Transient } from '../../../src/errors.js';
import { MINUTE } from '../../../src/input/duration.js';
import { lookUp } from '../../../src/kube/discovery.js';
import { until } from '../../../src/kube/until.js';
import { defineAction } from '../../../src/plan/action.js';
import { appInputs, expectedApps, installationProblems } from '../../../src/plan/apps.js';
import { required } from '../../../src/providers/capability.js';
import { APPS } from '../../../src/providers/platformCapabilities.js';

export default defineAction({
  description: "Waits until every app of the release is installed at the release's version",
  inputs: appInputs,
  needs: [APPS.name],
  timeoutMs: 25 * MINUTE,
  plan: expectedApps,
  async run(context, expected) {
    const apps = required(context.provider, APPS);
    const kube = await context.kube();
    const { missing } = await lookUp(kube, apps.records.resource);
    if (missing) throw new Transient(`no app is installed: ${missing}`);
    await until(kube, context, { records: apps.records }, ({ records }) =>
      installationProblems(
        expected,
        records.map((record) => apps.read(record)),
      ),
    );
    return { message: `installed: ${expected.map(({ name }) => name).join(', ')}` };
  },
});
