import type { Exclusion, MergedReport, MergedRun, MissingCell } from './merged.js';

export interface Square {
  runs: MergedRun[];
  missing: MissingCell[];
  excluded: Exclusion[];
}

/** One plan's runs, from × to. A release that is `undefined` stands for runs that name none. */
export interface Grid {
  plan: string;
  columns: (string | undefined)[];
  rows: { from: string | undefined; squares: Square[] }[];
}

export function gridsOf({ runs, missingCells, excluded, releases }: MergedReport): Grid[] {
  const planned = [...runs, ...missingCells];
  return [...new Set(planned.map(({ plan }) => plan))].map((plan) => {
    // A row or column of nothing but exclusions would only push the results apart.
    const cells = planned.filter((cell) => cell.plan === plan);
    const used = (side: 'from' | 'to'): (string | undefined)[] => {
      const named = cells.map((cell) => cell[side]);
      return [...new Set([...releases, ...named])].filter((release) => named.includes(release));
    };
    const columns = used('to');
    const square = (from: string | undefined, to: string | undefined): Square => {
      const here = (cell: Pick<Exclusion, 'plan' | 'from' | 'to'>): boolean =>
        cell.plan === plan && cell.from === from && cell.to === to;
      return { runs: runs.filter(here), missing: missingCells.filter(here), excluded: excluded.filter(here) };
    };
    return {
      plan,
      columns,
      rows: used('from').map((from) => ({ from, squares: columns.map((to) => square(from, to)) })),
    };
  });
}
