import { Failure, InputError } from '../../../src/errors.js';
import { poll } from '../../../src/executor/poll.js';
import { sleep, withScope } from '../../../src/executor/time.js';
import { formatDuration } from '../../../src/input/duration.js';
import { counted, summarize } from '../../../src/input/quote.js';
import type { KubeObject } from '../../../src/kube/types.js';
import { until } from '../../../src/kube/until.js';
import { defineAction } from '../../../src/plan/action.js';
import { RECORDED_MACHINES } from '../../../src/plan/providerActions.js';
import { required } from '../../../src/providers/capability.js';
import { MACHINES } from '../../../src/providers/clusterApi.js';

const NO_RECORD = '`verify machines kept` must follow `record machines`';

export default defineAction({
  description: 'Watches for --machine-watch that no Machine is replaced, added or deleted since `record machines`',
  needs: [MACHINES.name],
  plan({ earlier, standalone, settings, extendDeadline }) {
    if (!standalone && !earlier.includes('record machines')) throw new InputError(NO_RECORD);
    extendDeadline(settings.machineWatch);
    return undefined;
  },
  async run(context) {
    const recorded = context.run.facts.get(RECORDED_MACHINES);
    if (!recorded) throw new InputError(NO_RECORD);
    const machines = await required(context.provider, MACHINES)(context);
    const { kube, resource } = machines;
    const period = formatDuration(context.settings.machineWatch);
    await withScope([context.signal], ({ signal }) =>
      Promise.race([
        sleep(context.settings.machineWatch, signal),
        until(kube, { signal, waiting: context.waiting }, { machines }, (seen) => {
          assertKept(recorded, seen.machines);
          return [`watching for ${period} that no Machine is replaced`];
        }),
      ]),
    );
    // The watch may have been broken when the time was up.
    await poll(context, async () => {
      assertKept(recorded, await kube.list(resource, machines));
      return [];
    });
    context.check('machines-kept', 'passed');
    return { message: `the same ${counted(Object.keys(recorded).length, 'Machine')} for ${period}` };
  },
});

function assertKept(recorded: Record<string, string>, machines: readonly KubeObject[]): void {
  const staying = new Set(machines.flatMap(({ metadata }) => (metadata.deletionTimestamp ? [] : [metadata.uid])));
  const changes = [
    ...Object.entries(recorded).flatMap(([uid, name]) => (staying.has(uid) ? [] : `Machine ${name} was deleted`)),
    ...machines.flatMap(({ metadata: { uid = '', name } }) => (uid in recorded ? [] : `Machine ${name} is new`)),
  ];
  if (changes.length === 0) return;
  throw new Failure(
    `Machines were replaced: ${summarize(changes)}`,
    changes.map((message) => ({ kind: 'machine-replaced', severity: 'error', message })),
  );
}
