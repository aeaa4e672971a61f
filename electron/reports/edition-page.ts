import type { CrawlSummary } from '../../shared/crawls';
import { formatCount } from '../../shared/format';
import { html, type Html } from '../../shared/html';
import { MAX_REDIRECTS, SLOTS, STEP_TIME_MS } from '../../shared/method';
import { barsOf, cellsOf, columnLabel } from '../../shared/figure-view';
import type { Edition, Figure } from '../../shared/reports';
import { EDITION_STYLE } from './edition-style';

type Content = Pick<Edition, 'figures' | 'warnings' | 'publishedAt'>;

const WIDE = /coverage|adoption|outcomes|details/;

const LIMITS = [
  ['Listed names only.', 'A card on a subdomain is not found, and a redirect to one is not followed.'],
  [
    'Two public paths only.',
    'Cards at other addresses, behind a login, or only in a registry are not counted.',
  ],
  ['Soft 404s.', 'A site that answers any path with its home page counts as not JSON.'],
  ['Blocks.', 'A card behind bot protection, or behind a robots.txt that fails or forbids, is not counted.'],
  ['One pass.', 'There are no retries, so a site that was briefly down counts under its failure.'],
  ['Popular sites.', 'Shares describe the list, not all companies or all agents.'],
  ['Declared, not tested.', 'No agent was called, and the test of a card is one of shape, not of validity.'],
  [
    'Known words only.',
    'A string that a site chose could name it, so any outside a fixed vocabulary counts as "other".',
  ],
];

function figureSection(figure: Figure): Html {
  const { id, title, note, columns, rows } = figure;
  const bars = barsOf(figure);
  const isNumeric = columns.map((_, column) => rows.some((row) => typeof row[column] === 'number'));
  const classes = [WIDE.test(id) && 'wide', isNumeric.every(Boolean) && 'tiles', rows.length > 15 && 'long']
    .filter(Boolean)
    .join(' ');
  const align = (column: number): string => (isNumeric[column] ? 'number' : 'text');
  const body = cellsOf(figure).map((row, index) => {
    const bar = bars?.[index];
    const interval =
      bar?.interval &&
      html`<i style="left: ${bar.interval[0]}%; width: ${bar.interval[1] - bar.interval[0]}%"></i>`;
    const cells = row.map((text, column) => html`<td class="${align(column)}">${text}</td>`);
    return html`<tr>${cells}${bar && html`<td class="bar"><span style="width: ${bar.length}%; background: ${bar.colour}"></span>${interval}</td>`}</tr>\n`;
  });
  const head = html`<tr>${columns.map((name, column) => html`<th class="${align(column)}">${columnLabel(name)}</th>`)}${bars && html`<td></td>`}</tr>`;
  return html`<section id="${id}" class="${classes}"><h2>${title}</h2><p class="note">${note}</p>
${rows.length > 0 ? html`<table><thead>${head}</thead><tbody>\n${body}</tbody></table>` : html`<p>None.</p>`}</section>\n`;
}

function lead(figures: readonly Figure[]): Html {
  const totalOf = (id: string): string[] | undefined =>
    figures
      .filter((figure) => figure.id === id)
      .flatMap(cellsOf)
      .at(-1);
  const [, population, estimate, low, high] = totalOf('estimated-adoption') ?? [];
  const [, checked, cards, percent] = totalOf('adoption') ?? [];
  return estimate
    ? html`An <strong>estimated ${estimate}</strong> of ${population} domains serve an Agent Card (95% interval: ${low} to ${high}).`
    : html`<strong>${cards}</strong> of the ${checked} domains checked serve an Agent Card, or <strong>${percent}%</strong>.`;
}

function definitions(rows: [string, string | null | undefined][]): Html {
  return html`<dl>${rows.map(([term, value]) => value && html`<dt>${term}</dt><dd>${value}</dd>`)}</dl>`;
}

const utc = (iso: string): string => `${iso.slice(0, 10)} ${iso.slice(11, 16)} UTC`;
const distinct = (values: string[]): string => [...new Set(values)].join('; ');

/** One page that needs nothing else. It names no domain: not the list's file, nor the operator's own. */
export function editionPage(crawl: CrawlSummary, { figures, warnings, publishedAt }: Content): string {
  const { list, identity, runs, startedAt, interruptions } = crawl;
  const { tranco, sample } = list;
  const finishedAt = crawl.finishedAt ?? startedAt;
  const listName = tranco ? `Tranco list ${tranco.id}` : `the list with SHA-256 ${list.sha256.slice(0, 12)}…`;
  const title = `Public A2A Agent Cards, ${new Date(finishedAt).toLocaleDateString('en-GB', { dateStyle: 'long', timeZone: 'UTC' })}`;
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8" />
<meta name="viewport" content="width=device-width, initial-scale=1" />
<title>${title}</title>
<style>${EDITION_STYLE}</style>
<main>
<p class="kicker">${sample ? 'Estimates from a sample' : 'A census'}${tranco && ` of ${listName}`}</p>
<h1>${title}</h1>
<p class="lead">${lead(figures)}</p>
${warnings.length > 0 && html`<div class="warning"><strong>This crawl departs from the method.</strong><ul>${warnings.map((warning) => html`<li>${warning}</li>`)}</ul></div>`}
<div class="figures">
${figures.map(figureSection)}</div>
<section><h2>The list</h2>${definitions([
    ['Tranco ID', tranco?.id ?? 'None: the list was a file'],
    ['Created', tranco?.createdOn?.slice(0, 10)],
    ['Ranking window', tranco && `${tranco.windowStart ?? '?'} to ${tranco.windowEnd ?? '?'}`],
    [
      'Sources',
      tranco &&
        [
          tranco.sources.join(', '),
          tranco.combination && `${tranco.combination} rule`,
          tranco.payLevelDomains && 'pay-level domains',
        ]
          .filter(Boolean)
          .join('; '),
    ],
    ['SHA-256', list.sha256],
    [
      'Sample',
      sample &&
        `Up to ${formatCount(sample.perRange)} domains from each rank range, with seed ${sample.seed}`,
    ],
  ])}</section>
<section><h2>The crawl</h2>${definitions([
    ['Time', `${utc(startedAt)} to ${utc(finishedAt)}`],
    [
      'Requests',
      'robots.txt, then agent-card.json and, failing that, agent.json under /.well-known/, each at most once and signed',
    ],
    ['Bot', `${identity.token}/${identity.version}`],
    [
      'Limits',
      `${STEP_TIME_MS / 1000} s and ${MAX_REDIRECTS} same-site redirects for each step; 256 KiB for a card; ${SLOTS} requests in flight`,
    ],
    [
      'Pacing',
      `${distinct(runs.map(({ network }) => `${network.originIntervalMs} ms`))} between requests to one origin`,
    ],
    [
      'Resolver',
      distinct(
        runs.map(({ network }) => (network.dnsServer ? 'One that the operator chose' : "The system's")),
      ),
    ],
    ['Interruptions', distinct(interruptions.map(({ kind }) => kind)) || 'None'],
    [
      'Software',
      distinct(runs.map(({ canvassVersion, runtime }) => `Canvass ${canvassVersion} (${runtime})`)),
    ],
  ])}</section>
<section><h2>Known limits</h2><ul>${LIMITS.map(([limit, text]) => html`<li><strong>${limit}</strong> ${text}</li>`)}</ul></section>
<section><h2>Check these figures</h2><p>Each table is the result of one query in <code>queries.sql</code>, run on <code>aggregates.sqlite</code>. <code>aggregates.csv</code> has the same counts. None holds a row for a domain.</p>
<p><code>sqlite3 -header -column aggregates.sqlite &lt; queries.sql</code></p></section>
<section><h2>Citation</h2><p>${identity.token} (${publishedAt.slice(0, 4)}). <em>${title}.</em> A ${sample ? 'sample' : 'census'} of ${listName}, made with Canvass.</p>
${tranco && html`<p>The ranking: Le Pochat et al., "Tranco: A Research-Oriented Top Sites Ranking Hardened Against Manipulation", NDSS 2019.</p>`}</section>
</main>
<footer>Published ${utc(publishedAt)}. This edition is frozen: later removals and later releases do not change it.</footer>
</html>
`.text;
}
