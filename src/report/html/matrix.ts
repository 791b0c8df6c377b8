import { axesText, BASELINE_WORDS, gist, releasePath, relocated, runName, unsupported, VERDICTS } from '../digest.js';
import { type Grid, gridsOf, type Square } from '../grid.js';
import type { MergedReport, MergedRun } from '../merged.js';
import { bullets, type Content, type Markup, markup, section, sign } from './markup.js';
import { page } from './page.js';
import { runBody } from './run.js';

/** One file: the overview, and each run as a view of its own that the address's fragment selects. */
export function renderMergedHtml(merged: MergedReport): string {
  const { status, message, runs } = merged;
  const views = runs.map((run) => {
    const cell = { Cell: run.cell, 'Against the baseline': baselineTag(run) };
    return markup`<article class="run of-matrix" id="${anchorOf(merged, run)}"><nav><a href="#">← All runs</a></nav>
${runBody(relocated(run), cell)}</article>\n`;
  });
  const overview = [
    verdict(merged),
    gridsOf(merged).map((grid) => gridSection(merged, grid)),
    troubles(merged),
    exclusions(merged),
  ];
  return page(`${VERDICTS[status]}: ${message}`, markup`<div class="overview">${overview}</div>\n${views}`);
}

function anchorOf({ runs }: MergedReport, run: MergedRun): string {
  return `run-${runs.indexOf(run) + 1}`;
}

function linkTo(merged: MergedReport, run: MergedRun): Markup {
  return markup`<a href="#${anchorOf(merged, run)}">${runName(merged, run)}</a>`;
}

function baselineTag({ baseline }: MergedRun): Content {
  const words = baseline && BASELINE_WORDS[baseline.change];
  return words && markup`<span class="tag ${baseline.change}">${words}</span>`;
}

function verdict(merged: MergedReport): Markup {
  const { status, message, runs, baseline } = merged;
  const changed = (heading: string, cells: string[]): Content => {
    const links = cells.map((name, index) => {
      const run = runs.find(({ cell }) => cell === name);
      return [index > 0 && ', ', run ? linkTo(merged, run) : name];
    });
    return markup`<p><strong>${heading}:</strong> ${links.length ? links : 'none'}</p>`;
  };
  const [began] = runs.map(({ startedAt }) => startedAt).sort();
  const unchecked = [...new Set(runs.flatMap((run) => unsupported(run).map(({ name }) => name)))];
  return markup`<header class="${status}">
<h1><strong>${VERDICTS[status]}</strong> ${message}</h1>
${began && markup`<p class="soft">The first run started ${began.slice(0, 16).replace('T', ' ')} UTC.</p>`}
${baseline && [changed('Newly broken', baseline.newlyBroken), changed('Newly fixed', baseline.newlyFixed)]}
${unchecked.length > 0 && markup`<p><strong>Not checked in some runs:</strong> ${unchecked.join(', ')}</p>`}
<div class="soft">${bullets([...new Set(runs.flatMap(({ notes }) => notes))])}</div>
</header>`;
}

function gridSection(merged: MergedReport, { plan, columns, rows }: Grid): Markup {
  const head = columns.map((to) => markup`<th scope="col">${to ?? 'no change'}</th>`);
  const body = rows.map(
    ({ from, squares }) =>
      markup`<tr><th scope="row">${from ?? 'any'}</th>${squares.map((square) => markup`<td>${cells(merged, square)}</td>`)}</tr>\n`,
  );
  const table = markup`<div class="scroll"><table class="grid"><tr><th>from ↓ to →</th>${head}</tr>${body}</table></div>`;
  return section(plan, table, merged.runs.find((run) => run.plan === plan)?.description);
}

function cells(merged: MergedReport, { runs, missing, excluded }: Square): Content {
  const lines = (...texts: string[]): Content => texts.map((text) => text && markup`<small>${text}</small>`);
  return [
    runs.map(
      (run) => markup`<a class="cell ${run.status}" href="#${anchorOf(merged, run)}" title="${run.message}">
<strong>${sign(run.status)}${VERDICTS[run.status]}</strong> ${baselineTag(run)}${lines(axesText(run.axes), gist(run))}</a>`,
    ),
    missing.map(
      ({ axes, reason }) =>
        markup`<div class="cell missing" title="${reason}"><strong>${sign('missing')}Missing</strong>${lines(axesText(axes))}</div>`,
    ),
    excluded.map(
      ({ axes, rule, reason }) =>
        markup`<div class="cell skipped" title="${reason}"><strong>Not run</strong>${lines(axesText(axes), rule)}</div>`,
    ),
  ];
}

function reasons(heading: string, rows: [Content, string][]): Content {
  const body = rows.map(
    ([name, reason]) => markup`<tr><td class="name">${name}</td><td class="text">${reason}</td></tr>`,
  );
  return rows.length > 0 && section(heading, markup`<div class="scroll"><table>${body}</table></div>`);
}

function troubles(merged: MergedReport): Content {
  return reasons('What did not pass', [
    ...merged.runs
      .filter(({ status }) => status !== 'passed')
      .map((run): [Content, string] => [[sign(run.status), linkTo(merged, run)], run.message]),
    ...merged.missingCells.map(({ name, reason }): [Content, string] => [
      [sign('missing'), name],
      `missing: ${reason}`,
    ]),
  ]);
}

function exclusions({ excluded }: MergedReport): Content {
  return reasons(
    'Paths that were not run',
    excluded.map(({ plan, from, to, axes, rule, reason }) => [
      `${plan} ${releasePath(from, to)} ${axesText(axes)}`,
      `${rule}: ${reason}`,
    ]),
  );
}
