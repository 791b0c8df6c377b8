import { counted } from '../../input/quote.js';
import { cordonFinding } from '../../kube/drain.js';
import type { CheckResult, Evidence } from './check.js';

export function checkNodes({ before, after }: Evidence): CheckResult[] {
  const nodes = Object.entries(after.summary.nodes);
  if (nodes.length === 0 && Object.keys(before.summary.nodes).length === 0) return [];
  const findings = nodes
    .filter(([name, { cordoned }]) => cordoned && !before.summary.nodes[name]?.cordoned)
    .map(([name]) => cordonFinding(name));
  return [
    {
      name: 'nodes-schedulable',
      findings,
      summary: counted(nodes.length, 'node'),
      unknown: nodes.length ? undefined : 'no node is left',
    },
  ];
}
