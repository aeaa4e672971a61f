// The section from which a paper's ethics appendix can be written. It states only what was recorded.
import { formatCount } from '../../shared/basics/format';
import { SLOTS } from '../../shared/census/method';
import { KEY_DIRECTORY_TEXT } from '../../shared/crawls/conditions';
import type { CrawlRun, CrawlSummary } from '../../shared/crawls/crawls';
import { acrossRuns, loadOf } from '../../shared/crawls/provenance';
import type { Query } from '../../shared/reports/reports';
import type { Identity } from '../../shared/settings/settings';

/** By their names in an edition's `counts`. */
export const LOAD_COUNTS = {
  requests: 'requests',
  connections: 'connection attempts',
  bytes: 'bytes received',
  peakAddressRate: 'most requests a second to one address',
  connectivityChecks: 'connectivity checks',
  dnsChecks: 'DNS checks',
};
export const SUPPORT_COUNTS = { optOuts: 'opt-out entries', cases: 'support cases', removals: 'removals' };

const countNamed = (name: string): string => `(SELECT count FROM counts WHERE name = '${name}')`;
const asColumns = (names: string[]): string[] =>
  names.map((name) => `${countNamed(name)} AS ${name.toLowerCase().replace(/\W/g, '_')}`);

export function ethicsQueries(crawl: CrawlSummary): Query[] {
  const load = loadOf(crawl);
  const { connectivityChecks, dnsChecks, ...onSites } = LOAD_COUNTS;
  const isTestBed = crawl.runs.some(({ network }) => network.allowNets.length > 0);
  const loadQueries = [
    {
      id: 'load',
      title: 'Load on sites',
      note: `Requests include redirects. The data received is that of HTTP responses, with headers and before decompression. An address is an IP address, which many sites can share.${isTestBed ? ' A simulated web on the crawling computer has a single address, which is not paced.' : ''}${load?.isExact ? '' : ' The crawl was cut off at least once, so these are lower bounds.'}`,
      sql: `SELECT ${asColumns(Object.values(onSites)).join(',\n  ')};`,
    },
    {
      id: 'own-checks',
      title: "Checks of the crawl's own network",
      note: "They tell a local fault from a site's, and reach no listed site. A connectivity check is a TLS handshake with the operator's own site. A DNS check is a query for a random name.",
      sql: `SELECT ${asColumns([connectivityChecks, dnsChecks]).join(',\n  ')};`,
    },
  ];
  const optedOut = `(SELECT coalesce(sum(count), 0) FROM totals WHERE outcome = 'opted-out') AS domains_opted_out`;
  return [
    ...(load ? loadQueries : []),
    {
      id: 'opt-outs',
      title: 'Opt-outs and requests from sites',
      note: `Domains that had opted out were sent no request by this crawl, or no more once they had.${crawl.origin ? '' : " The other counts are of the operator's data folder when this edition was created, for all its crawls. Cases that were handled on another computer are not counted."}`,
      sql: `SELECT ${[optedOut, ...asColumns(crawl.origin ? [] : Object.values(SUPPORT_COUNTS))].join(',\n  ')};`,
    },
  ];
}

const describeKeyDirectory = ({ conditions }: CrawlRun): string =>
  conditions?.keyDirectory
    ? `At the start, it ${KEY_DIRECTORY_TEXT[conditions.keyDirectory]}`
    : 'Not checked, so it is not known whether sites could verify the signatures';

/** What holds for every crawl, before it and after. */
export function conductFacts(identity: Identity | null, originInterval: string): Record<string, string> {
  return {
    Pacing: `${originInterval} between requests to one origin, and at most ${SLOTS} requests in flight. No request is retried after a response or a timeout`,
    'robots.txt':
      "Requested first, and obeyed for the bot's name. If it fails, or answers 429 or 5xx, the site gets no further request",
    Identification: `Each request names the bot${identity ? ` as ${identity.token}/${identity.version}` : ''}, with the address of the operator's policy page, and carries a Web Bot Auth signature`,
    'Opting out': `By robots.txt, or through the operator's opt-out list. ${identity?.contact ? 'The operator has set a contact address for the policy page' : 'No contact address was recorded'}. The crawl does not check what that page says`,
    'What is stored':
      'The list, each card that is found with its domain, and totals. No result is stored for a domain without a card. No agent is called, and no challenge is attempted',
  };
}

export const ADDRESS_PACING = 'Requests to each public IP address are also paced, across all its sites';

export function ethicsFacts(crawl: CrawlSummary): Record<string, string | null> {
  const { identity, runs, vantage } = crawl;
  const originInterval = acrossRuns(runs, ({ network }) => `${formatCount(network.originIntervalMs)} ms`);
  return {
    'Vantage point': vantage ? `${vantage}, as declared by the operator` : 'Not declared',
    Load: loadOf(crawl) ? ADDRESS_PACING : 'Not recorded',
    ...conductFacts(identity, originInterval ?? ''),
    'Key directory': acrossRuns(runs, describeKeyDirectory),
  };
}
