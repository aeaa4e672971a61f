import { groupBy, sum } from '../../shared/basics/collections';
import { today } from '../../shared/basics/days';
import { formatCount, formatShare } from '../../shared/basics/format';
import { CARD_PATH, LEGACY_CARD_PATH, ROBOTS_PATH } from '../../shared/census/method';
import { userAgentOf, type Identity } from '../../shared/settings/settings';
import { describeLevel, type OAuthGrant, type PublisherReport } from '../../shared/visits/visits';
import { Html, html } from '../base/html';
import { isInForce, type Agent } from '../identity/agent';
import { DIRECTORY_PATH } from '../identity/web-bot-auth';

const STYLE = new Html(`
  :root { color-scheme: light dark; }
  body { max-width: 44rem; margin: 3rem auto; padding: 0 1.25rem; font: 16px/1.6 system-ui, sans-serif; }
  h2 { margin-top: 2rem; font-size: 1.15rem; }
  table { width: 100%; max-width: 28rem; border-collapse: collapse; }
  th, td { padding: 0.2rem 0; border-bottom: 1px solid #8883; text-align: left; }
  tr > :last-child { text-align: right; font-variant-numeric: tabular-nums; }
  code, pre { font: 0.88em ui-monospace, monospace; overflow-wrap: anywhere; }
  pre { padding: 0.8rem 1rem; border-radius: 6px; background: #8882; white-space: pre-wrap; }`);

/** A page that any host can serve, and that loads nothing else. Without the email_off marks, Cloudflare would hide its email address. */
function plainPage(title: string, body: Html, isListed = true): string {
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8" />
<meta name="viewport" content="width=device-width, initial-scale=1" />
${!isListed && html`<meta name="robots" content="noindex" /><meta name="referrer" content="no-referrer" />`}
<title>${title}</title>
<style>${STYLE}</style>
<main>
<h1>${title}</h1>
<!--email_off-->${body}<!--/email_off-->
</main>
</html>
`.text;
}

/** The level that the operator reaches by publishing the kit that this page is in. */
function levelText(grant: OAuthGrant | undefined): Html {
  if (!grant || !isInForce(grant))
    return html`It follows the browser-agent etiquette at ${describeLevel(2)}.`;
  return html`It follows the browser-agent etiquette at ${describeLevel(4)} when it acts under our OAuth grant from <code>${grant.issuer}</code>${grant.expiresOn && `, which lasts until ${grant.expiresOn}`}, and otherwise at level 2. The <code>AgentID</code> header says which applies.`;
}

/** The page that the user agent points to. `agent` is null for an operator who makes no visits. */
export function policyPage(
  identity: Identity,
  contact: string,
  agent: Agent | null,
  grant?: OAuthGrant,
): string {
  const { token, signatureAgent } = identity;
  const mail = html`<a href="mailto:${contact}">${contact}</a>`;
  return plainPage(
    token,
    html`<p>${token} counts the sites that publish an A2A Agent Card. It appears in your logs as:</p>
<pre>${userAgentOf(identity)}</pre>
<h2>What it requests</h2>
<p>In one crawl, a site gets these GET requests over HTTPS, one after another and each at most once:</p>
<ol>
  <li><code>${ROBOTS_PATH}</code></li>
  <li><code>${CARD_PATH}</code>, if robots.txt allows it</li>
  <li><code>${LEGACY_CARD_PATH}</code>, if robots.txt allows it and the last request gave no card</li>
</ol>
<p>For each, ${token} follows at most three redirects, within your domain and its www. form. It never repeats a request that reached you, sends no cookies, and does not call your agent.</p>
<h2>What it keeps</h2>
<p>If you publish a card, we store it. Otherwise we only count your domain in a total, and no result is stored under its name. Reports name no site and no organisation.</p>
<h2>How to verify it</h2>
<p>Anyone can copy a user agent, so each request is signed with Web Bot Auth (RFC 9421, Ed25519). Check its <code>Signature</code> header against the keys at <code>${signatureAgent}${DIRECTORY_PATH}</code>. Or send us the host, the time, and the <code>Signature</code>, <code>Signature-Input</code> and <code>Signature-Agent</code> headers, and we will check.</p>
${identity.addresses && html`<p>Its requests come from these IP addresses:</p><pre>${identity.addresses.join('\n')}</pre>`}
<h2>How to opt out</h2>
<p>With this in robots.txt, it requests nothing but that file:</p>
<pre>${`User-agent: ${token}\nDisallow: /`}</pre>
<p>To get no requests at all, or to have your card removed, write to ${mail} and name the domain. An opt-out covers the domain and all its subdomains. A network's operator can name an IP address or a range instead.</p>
${
  agent &&
  html`<h2>Our browser agent</h2>
<p>When one of our people asks for it, a real browser opens single pages. It adds this to its user agent:</p>
<pre>${agent.suffix}</pre>
<p>${levelText(grant)} It sends an origin at most one request a second, backs off after a 429 or 5xx, and changes nothing without a person's confirmation. It obeys robots.txt and <code>/.well-known/agents.txt</code> under the name <code>${agent.name}</code>, and honours <code>no-store</code>, <code>noai</code> and <code>noimageai</code>. Its keys are at <code>${agent.origin}</code>, and it keeps a log of its requests.</p>
<p>Each of its requests has an <code>Agent-Report</code> header, with the address of a report of its requests to your site. Only your site is told that address.</p>
<p>An opt-out covers it too. Write to ${mail} about request rates, content licences, an unwanted action by the browser, or a spoofed identity, or to agree a rate.</p>`
}
<h2>Contact</h2>
<p>${mail}. We answer within five business days.</p>`,
  );
}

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
  const byMonth = months.map((row) => [row.month, row.requests] as const);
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
${table('Month', byMonth)}
<h2>Most requested</h2>
${table('Path', parts.slice(0, MOST_PARTS))}
<h2>How to opt out</h2>
<p>With this in robots.txt, it requests nothing but that file, within a day at most:</p>
<pre>${`User-agent: ${agent.name}\nDisallow: /`}</pre>
<p>To get no requests at all, or to agree a rate, write to <a href="mailto:${contact}">${contact}</a>.</p>`,
    false,
  );
}
