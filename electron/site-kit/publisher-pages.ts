import { groupBy, sum } from '../../shared/basics/collections';
import { today } from '../../shared/basics/days';
import { formatCount, formatShare } from '../../shared/basics/format';
import type { PublisherReport } from '../../shared/visits/visits';
import { html, type Html } from '../base/html';
import type { Agent } from '../identity/agent';
import { plainPage } from './policy-page';

/** With all of its URLs, and not only the most requested. */
export type WholeReport = PublisherReport & { urls: PublisherReport['topUrls'] };

export const REPORTS_TITLE = 'Reports for publishers';
const MOST_PARTS = 10;
const PLAIN_NAME = /^\.?[a-z][a-z_-]{0,24}(\.[a-z]{2,5})?$/;

/** Only a path's first name, and only a plain word, since the rest can be a user's name or an order's number. */
function partOf(url: string): string {
  const [first = '', ...rest] = new URL(url).pathname.slice(1).split('/');
  if (first !== '' && !PLAIN_NAME.test(first)) return 'Other paths';
  return `/${first}${rest.join('') === '' ? '' : '/…'}`;
}

function table(heading: string, rows: readonly (readonly [string, number])[]): Html {
  return html`<table><tr><th>${heading}</th><th>Requests</th></tr>
${rows.map(([name, requests]) => html`<tr><td>${name}</td><td>${formatCount(requests)}</td></tr>`)}</table>`;
}

/** It takes the place of a listing of the folder, and names no publisher. */
export function reportsIndex(agent: Agent, policyUrl: string): string {
  return plainPage(
    REPORTS_TITLE,
    html`<p>Each site that <a href="${policyUrl}">${agent.name}</a> has visited has a report here. Its address is in the <code>Agent-Report</code> header of every request to that site. The reports were last updated on ${today()}.</p>`,
    false,
  );
}

/** It holds totals for one host, and nothing about any user, visit or other host. */
export function publisherPage(report: WholeReport, agent: Agent, contact: string): string {
  const { host, requests, errors, months, urls, isOptedOut, agreedPerSecond } = report;
  const parts = [...groupBy(urls, ({ url }) => partOf(url))]
    .map(([part, rows]) => [part, sum(rows, (row) => row.requests)] as const)
    .sort((a, b) => b[1] - a[1]);
  return plainPage(
    `Requests to ${host}`,
    html`<p>This is what the browser agent <code>${agent.name}</code> had sent to your site by ${today()}.</p>
<table>
<tr><td>Requests</td><td>${formatCount(requests)}</td></tr>
<tr><td>Errors (4xx, 5xx or no response)</td><td>${formatCount(errors)} (${formatShare(errors, requests)})</td></tr>
<tr><td>Agreed rate</td><td>${agreedPerSecond ? `${agreedPerSecond} a second` : 'None'}</td></tr>
<tr><td>Opted out</td><td>${isOptedOut ? 'Yes' : 'No'}</td></tr>
</table>
<h2>By month</h2>
${table(
  'Month',
  months.map((row) => [row.month, row.requests]),
)}
<h2>Most requested</h2>
${table('Path', parts.slice(0, MOST_PARTS))}
<h2>How to opt out</h2>
<p>With this in robots.txt, it requests nothing but that file, within a day at most:</p>
<pre>${`User-agent: ${agent.name}\nDisallow: /`}</pre>
<p>To get no requests at all, or to agree a rate, write to <a href="mailto:${contact}">${contact}</a>.</p>`,
    false,
  );
}
