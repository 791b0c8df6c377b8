import { Workspace } from './cli.js';
import { fileCluster, THERE_AND_BACK } from './fileCluster.js';

export const script = (text: string, ...args: string[]) => JSON.stringify(['sh', '-c', text, 'sh', ...args]);

const MOVE = script('echo "$1" | tee api > node; echo "$@" >> calls', '{release}', '{id}');

/** A workspace whose commands manage a `fileCluster`, and the arguments that run a plan with them. */
export async function commandSetup(
  commands: Record<string, string | undefined> = {},
  steps: unknown[] = THERE_AND_BACK,
) {
  const workspace = new Workspace();
  const cluster = await fileCluster(workspace);
  const all = {
    create: MOVE,
    upgrade: MOVE,
    rollback: MOVE,
    delete: script('rm -f api; echo delete "$1" >> calls', '{id}'),
    kubeconfig: script('test -f api && cat kubeconfig'),
    ...commands,
  };
  const flags = Object.entries(all).flatMap(([verb, command]) => (command ? [`--${verb}-command`, command] : []));
  const settings = ['--provider', 'command', ...flags];
  const clusters = async () => (await workspace.expectExit(0, ['list', 'clusters', '--provider', 'command'])).logs[0];
  return { workspace, ...cluster, settings, args: ['plan', workspace.plan(steps), ...settings], clusters };
}
