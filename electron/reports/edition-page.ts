import { describeConnectivityChecks } from '../../shared/crawls/conditions';
import type { CrawlSummary } from '../../shared/crawls/crawls';
import { INTERRUPTION_TEXT } from '../../shared/crawls/holds';
import { describeSample } from '../../shared/crawls/lists';
import { html, Html } from '../base/html';
import { MAX_REDIRECTS, SLOTS, STEP_TIME_MS } from '../../shared/census/method';
import { barsOf, cellsOf, chartOf, columnLabel, headlineFigures } from './figure-view';
import { acrossRuns, describeAuthorities } from '../../shared/crawls/provenance';
import type { Comparison } from '../../shared/reports/comparison';
import type { EditionContent, Figure } from '../../shared/reports/reports';
import { bibtexOf, type Reference } from './citation';
import { ethicsFacts } from './ethics';
import { lowerFirst } from '../../shared/basics/format';

interface Content extends EditionContent {
  parts: Record<'method' | 'analysis' | 'breakdown' | 'change' | 'ethics', Figure[]>;
  change: Comparison | null;
  reference: Reference;
}

const STYLE = new Html(`
@page { margin: 16mm 14mm; }
* { box-sizing: border-box; print-color-adjust: exact; }
body { max-width: 820px; margin: 0 auto; padding: 48px 28px; overflow-wrap: break-word; background: #fff; color: #1a1e27; font: 15px/1.55 Inter, system-ui, sans-serif; }
h1 { margin: 0; font-size: 32px; letter-spacing: -0.025em; line-height: 1.15; }
h2 { margin: 44px 0 8px; padding-top: 14px; border-top: 2px solid #1a1e27; font-size: 21px; letter-spacing: -0.015em; break-after: avoid; }
h2 + .note { break-after: avoid; }
h3 { margin: 0 0 2px; font-size: 16px; break-after: avoid; }
p { margin: 0 0 8px; }
.kicker { margin-bottom: 6px; color: #3f4fd6; font-size: 13px; font-weight: 600; letter-spacing: 0.06em; text-transform: uppercase; }
.byline { margin-top: 8px; color: #586171; }
.lead { margin: 18px 0 22px; font-size: 16px; }
.lead p:first-child { font-size: 20px; font-weight: 600; line-height: 1.4; }
figure { margin: 28px 0; break-inside: avoid; }
svg { display: block; max-width: 100%; height: auto; margin-bottom: 4px; }
pre { padding: 12px 14px; background: #f4f5f8; font: 12.5px/1.5 ui-monospace, monospace; white-space: pre-wrap; overflow-wrap: anywhere; }
.references { padding-left: 20px; font-size: 14px; }
.note, dt, th, footer { color: #586171; font-size: 13px; }
footer { margin-top: 32px; }
.warning { padding: 12px 16px; border-left: 4px solid #d9971a; background: #fdf4df; font-size: 14px; break-inside: avoid; }
ul { margin: 4px 0 0; padding-left: 20px; }
.figures section { margin: 26px 0; }
section { break-inside: avoid; }
section.long { break-inside: auto; }
table { width: 100%; border-collapse: collapse; font-size: 14px; }
tr { break-inside: avoid; }
th, td { padding: 4px 14px 4px 0; border-bottom: 1px solid #e2e5eb; text-align: left; white-space: nowrap; }
th { font-weight: 500; }
.number { text-align: right; font-variant-numeric: tabular-nums; }
.bar { position: relative; width: 30%; padding-right: 0; }
.bar span { display: block; height: 12px; border-radius: 0 3px 3px 0; }
.bar i { position: absolute; top: 50%; height: 8px; translate: 0 -50%; border-inline: 1.5px solid #1a1e27; background: linear-gradient(#1a1e27 0 0) center / 100% 1.5px no-repeat; }
.tiles table { table-layout: fixed; }
.tiles :is(th, td) { padding: 0 12px 0 0; border: 0; text-align: left; white-space: normal; }
.tiles td { font-size: 26px; font-weight: 650; letter-spacing: -0.02em; }
dl { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: 4px 20px; margin: 8px 0; font-size: 14px; }
dd { margin: 0; overflow-wrap: anywhere; }
code { font: 12.5px ui-monospace, monospace; }
@media screen and (max-width: 720px) { section { overflow-x: auto; } }
@media print { body { padding: 0; zoom: 0.8; } }`);

const LIMITS = {
  'Listed names only': 'A card on a subdomain is not found, and a redirect to one is not followed.',
  'Redirects within the site only':
    "The method's first edition also followed redirects to other hosts. At least 7 of its 274 cards were behind one, so that figure is not directly comparable.",
  'Two public paths only': 'Cards at other addresses, behind a login, or only in a registry are not counted.',
  'Soft 404s': 'A site that answers any path with its home page counts as not JSON.',
  Blocks: 'A card behind bot protection, or behind a robots.txt that fails or disallows it, is not counted.',
  'One pass': 'There are no retries, so a site that was briefly down is counted as a failure.',
  'One vantage point':
    "If the operator's network or DNS resolver blocks a single site, that looks like a failure of the site.",
  'Popular sites': 'Shares describe the list, not all companies or all agents.',
  'Declared, not tested':
    'No agent was called. A card is recognised by its top-level fields, and an endpoint is classed as public by its address alone.',
  'Exact groups':
    'Cards of one template that differ by a word count as distinct, unless they share an endpoint or a platform. Unrelated agents on one host count as one if their skill IDs are the same. Tenants with endpoints under a public suffix each have their own registrable domain, and so are not joined as a platform.',
  'Standard values only':
    'Text that a site chose could identify it, so any value outside a fixed vocabulary counts as "other".',
};

function figureSection(figure: Figure): Html {
  const { id, title, note, columns, rows } = figure;
  const bars = barsOf(figure);
  const [only, another] = cellsOf(figure);
  if (bars && only && !another) {
    const values = only
      .slice(1)
      .map(
        (text, column) =>
          html`${column > 0 && ','} ${lowerFirst(columnLabel(columns[column + 1] ?? ''))} <b>${text}</b>`,
      );
    return html`<section id="${id}"><h3>${title}</h3><p class="note">${note}</p><p class="only-row"><b>${only[0]}</b>:${values}.</p></section>\n`;
  }
  const isNumeric = columns.map((_, column) => !rows.some((row) => typeof row[column] === 'string'));
  const classes = [rows.length > 0 && isNumeric.every(Boolean) && 'tiles', rows.length > 15 && 'long']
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
  return html`<section id="${id}" class="${classes}"><h3>${title}</h3><p class="note">${note}</p>
${rows.length > 0 ? html`<table><thead>${head}</thead><tbody>\n${body}</tbody></table>` : html`<p>None.</p>`}</section>\n`;
}

function warningBox(heading: string, warnings: readonly string[]): Html | false {
  return (
    warnings.length > 0 &&
    html`<div class="warning"><strong>${heading}</strong><ul>${warnings.map((warning) => html`<li>${warning}</li>`)}</ul></div>`
  );
}

function tables(heading: string, figures: readonly Figure[], opening?: Html | false): Html | false {
  return (
    figures.length > 0 &&
    html`<h2>${heading}</h2>${opening}<div class="figures">\n${figures.map(figureSection)}</div>`
  );
}

function references({ list: { tranco } }: CrawlSummary): Html {
  return html`<ol class="references">
<li>The method: Emissar team, "Methodology", 26 September 2026, updated 28 September 2026.</li>
${tranco && html`<li>The ranking: Le Pochat, Van Goethem, Tajalizadehkhoob, Korczyński and Joosen, "Tranco: A Research-Oriented Top Sites Ranking Hardened Against Manipulation", NDSS 2019. List ${tranco.id}, at https://tranco-list.eu/list/${tranco.id}.</li>`}
<li>The cards: Agent2Agent (A2A) Protocol Specification, versions 1.0.1 and 0.3.0.</li>
<li>The signatures: HTTP Message Signatures, RFC 9421. The robots.txt rules: RFC 9309.</li>
</ol>`;
}

/** A term without a text is left out. */
type Definitions = Record<string, string | null | undefined>;

function definitions(texts: Definitions): Html {
  return html`<dl>${Object.entries(texts).map(([term, text]) => text && html`<dt>${term}</dt><dd>${text}</dd>`)}</dl>`;
}

const utc = (iso: string): string => `${iso.slice(0, 10)} ${iso.slice(11, 16)} UTC`;
const distinct = (values: string[]): string => [...new Set(values)].join('; ');

function aboutList({ list }: CrawlSummary): Definitions {
  const { tranco } = list;
  const sources = tranco && [
    tranco.sources.join(', '),
    tranco.combination && `${tranco.combination} rule`,
    tranco.payLevelDomains && 'pay-level domains',
  ];
  return {
    'Tranco ID': tranco?.id ?? 'None: the list was a file',
    Created: tranco?.createdOn?.slice(0, 10),
    'Ranking window': tranco && `${tranco.windowStart ?? '?'} to ${tranco.windowEnd ?? '?'}`,
    Sources: sources?.filter(Boolean).join('; '),
    'SHA-256': list.sha256,
    Sample: describeSample(list),
  };
}

function aboutMethod({ runs, startedAt, finishedAt, interruptions }: CrawlSummary): Definitions {
  return {
    Time: `${utc(startedAt)} to ${utc(finishedAt ?? startedAt)}`,
    Requests:
      'robots.txt, then agent-card.json and, failing that, agent.json under /.well-known/, each at most once',
    Limits: `${STEP_TIME_MS / 1000} s and ${MAX_REDIRECTS} same-site redirects for each step; 256 KiB for a card; ${SLOTS} requests in flight`,
    Resolver: distinct(
      runs.map(({ network }) => (network.dnsServer ? 'One that the operator chose' : "The system's")),
    ),
    'Trusted certificate authorities': acrossRuns(runs, describeAuthorities, 'Not recorded'),
    'Connectivity checks': describeConnectivityChecks(runs.map(({ conditions }) => conditions)),
    Interruptions: distinct(interruptions.map(({ kind }) => INTERRUPTION_TEXT[kind])) || 'None',
    Software: distinct(runs.map(({ canvassVersion, runtime }) => `Canvass ${canvassVersion} (${runtime})`)),
  };
}

/** One page that needs nothing else. It names no domain, unless the operator's citation does. */
export function editionPage(crawl: CrawlSummary, content: Content): string {
  const { figures, findings, warnings, publishedAt, parts, change, reference, citation } = content;
  const { title, authors, year, basis, licence, url } = reference;
  const { tranco, sample } = crawl.list;
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8" />
<meta name="viewport" content="width=device-width, initial-scale=1" />
<title>${title}</title>
<style>${STYLE}</style>
<main>
<p class="kicker">${sample ? 'Estimates from a sample' : 'A census'}${tranco && ` of Tranco list ${tranco.id}`}</p>
<h1>${title}</h1>
${citation?.authors && html`<p class="byline">${authors.join(' · ')}</p>`}
<div class="lead">${findings.map((finding) => html`<p>${finding}</p>`)}</div>
${warningBox('This crawl differs from the standard method.', warnings)}
${headlineFigures(figures).map((figure) => html`<figure>${chartOf(figure)}<figcaption class="note">${figure.note}</figcaption></figure>`)}
${tables('Change since the earlier crawl', parts.change, warningBox('Compare with care.', change?.warnings ?? []))}
${tables('Results', parts.method, html`<p class="note">Tables about cards have two counts. "Cards" counts every domain, and is what the bars show. "Groups" counts cards that share a template, an endpoint or a platform once, using the best-ranked one.</p>`)}
${tables('Visibility, validity and duplicates', parts.analysis)}
${tables('Breakdown', parts.breakdown)}
${tables('Load and ethics', parts.ethics, definitions(ethicsFacts(crawl)))}
<section><h2>The list</h2>${definitions(aboutList(crawl))}</section>
<section><h2>The method</h2>${definitions(aboutMethod(crawl))}</section>
<section><h2>Known limits</h2><ul>${Object.entries(LIMITS).map(([limit, text]) => html`<li><strong>${limit}.</strong> ${text}</li>`)}</ul></section>
<section><h2>Check these figures</h2><p>Each table is the result of one query in <code>queries.sql</code>, run on <code>aggregates.sqlite</code>. <code>aggregates.csv</code> has the crawl's counts, and each chart is also an SVG file with its CSV. None holds a row for a domain. To check a figure against the cards themselves, ask the authors for the crawl file, and load it with <code>canvass import-crawl</code>.</p>
<p><code>sqlite3 -header -column aggregates.sqlite &lt; queries.sql</code></p></section>
<section><h2>Citation</h2><p>${authors.join('; ')} (${year}). <em>${title}.</em> ${basis}. ${url && html`<a href="${url}">${url}</a>`}</p>
${licence && html`<p>Licence: ${licence}</p>`}<pre>${bibtexOf(reference)}</pre></section>
<section><h2>References</h2>${references(crawl)}</section>
</main>
<footer>Created ${utc(publishedAt)}. This edition never changes, even after later removals or later releases of Canvass.</footer>
</html>
`.text;
}
