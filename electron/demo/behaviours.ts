import { mapValues } from '../../shared/basics/collections';
import { CARD_PATH, LEGACY_CARD_PATH, ROBOTS_PATH } from '../../shared/census/method';
import type { Outcome } from '../../shared/census/outcomes';
import type { Shape } from './demo-cards';
import {
  BLOCKED_ADDRESS,
  CLOSED_ADDRESS,
  jsonPage,
  page,
  redirectTo,
  type Page,
  type Reply,
  type Site,
} from './site';

interface Behaviour {
  /** In percent of the sites with a card, or of those without. It is an assumption about the web, not a measurement. */
  share: number;
  outcome: Outcome;
  /** How many requests it gets if it does not redirect to its `www.` form. */
  requests: number;
  /** It is given what differs from site to site. */
  site: (content: { host: string; card: (shape: Shape) => Page }) => Site;
}

const ROBOTS = page(
  'text/plain',
  `User-agent: *\n${['admin/', 'basket', 'checkout', 'search?', 'account/', '*?session=', '*/print$'].map((path) => `Disallow: /${path}\n`).join('')}`,
);
const filler = (kib: number): string => '<p>This site is simulated.</p>\n'.repeat(kib * 32);
const htmlPage = (title: string, body: string): Page =>
  page('text/html; charset=utf-8', Buffer.from(`<!doctype html>\n<title>${title}</title>\n${body}`));
const HOME = htmlPage('Home', `<h1>Welcome</h1>\n${filler(60)}`);
const CONTACT = htmlPage(
  'Contact',
  '<h1>Contact us</h1>\n<p>This site is simulated, so nobody will answer.</p>\n',
);
const MISSING = { ...htmlPage('Page not found', filler(8)), status: 404 };

const SEARCH_ENGINES_ONLY = page(
  'text/plain',
  '# Only search engines are welcome.\nUser-agent: Googlebot\nAllow: /\n\nUser-agent: *\nDisallow: /\n',
);

const forbidden = (heading: string, headers?: Page['headers']): Page => ({
  ...page('text/html', `<h1>${heading}</h1>`, headers),
  status: 403,
});

const CHALLENGE = forbidden('Checking your browser', { 'cf-mitigated': 'challenge' });
const CHALLENGE_WITH_202 = { status: 202, headers: { 'x-amzn-waf-action': 'challenge' } };
const RATE_LIMITED = { status: 429, headers: { 'Retry-After': '120' } };

function serving(routes: Record<string, Reply>, otherwise: Reply = MISSING): Site {
  const pages: Record<string, Reply> = { [ROBOTS_PATH]: ROBOTS, '/': HOME, '/contact': CONTACT, ...routes };
  return { reply: (path) => pages[path] ?? otherwise };
}

const withRobots = (robots: Page): Site => serving({ [ROBOTS_PATH]: robots });

function behaviour(
  share: number,
  outcome: Outcome,
  requests: number,
  site: Site | Behaviour['site'],
): Behaviour {
  return { share, outcome, requests, site: typeof site === 'function' ? site : () => site };
}

const WITH_CARD = {
  cardV1: behaviour(45, 'card-v1', 2, ({ card }) => serving({ [CARD_PATH]: card('v1') })),
  cardV03: behaviour(40, 'card-v0.3', 2, ({ card }) => serving({ [CARD_PATH]: card('v0.3') })),
  cardAtOldPath: behaviour(15, 'card-v0.3', 3, ({ card }) => serving({ [LEGACY_CARD_PATH]: card('v0.3') })),
};

const WITHOUT_CARD = {
  notFound: behaviour(46, 'http-error', 3, serving({})),
  forbidden: behaviour(2, 'http-error', 3, serving({}, forbidden('Forbidden'))),
  challenged: behaviour(4.4, 'http-error', 3, serving({}, CHALLENGE)),
  challengedWith202: behaviour(0.6, 'not-json', 3, serving({}, CHALLENGE_WITH_202)),
  rateLimited: behaviour(0.6, 'http-error', 3, serving({}, RATE_LIMITED)),
  soft404: behaviour(10, 'not-json', 3, serving({}, HOME)),
  plainText: behaviour(0.6, 'not-json', 3, serving({}, page('text/plain', 'OK\n'))),
  jsonError: behaviour(1, 'json-not-card', 3, serving({}, jsonPage({ error: 'unknown route' }))),
  olderCard: behaviour(0.4, 'json-not-card', 3, ({ card }) => serving({ [LEGACY_CARD_PATH]: card('older') })),
  crossHost: behaviour(2, 'redirect-error', 3, ({ host }) =>
    serving({}, redirectTo(`https://agents.${host}${CARD_PATH}`)),
  ),
  toPlainHttp: behaviour(0.5, 'redirect-error', 3, ({ host }) =>
    serving({}, redirectTo(`http://${host}/`, 302)),
  ),
  barred: behaviour(3, 'robots-disallowed', 1, withRobots(SEARCH_ENGINES_ONLY)),
  movedAway: behaviour(5, 'robots-disallowed', 1, withRobots(redirectTo('https://parked-names.demo/'))),
  robotsDown: behaviour(1, 'robots-disallowed', 1, withRobots({ status: 503 })),
  noSuchName: behaviour(11, 'network-error', 0, { dns: 'nxdomain' }),
  brokenZone: behaviour(0.8, 'network-error', 0, { dns: 'servfail' }),
  refused: behaviour(1.5, 'network-error', 0, { dns: [CLOSED_ADDRESS] }),
  privateAddress: behaviour(0.3, 'network-error', 0, { dns: [BLOCKED_ADDRESS] }),
  wrongName: behaviour(2, 'network-error', 0, { tls: 'wrong-name' }),
  brokenChain: behaviour(0.7, 'network-error', 0, { tls: 'broken-chain' }),
  expired: behaviour(0.7, 'network-error', 0, { tls: 'expired' }),
  reset: behaviour(0.5, 'network-error', 1, { reply: () => (response) => response.destroy() }),
  originDown: behaviour(0.4, 'network-error', 1, withRobots({ status: 530 })),
  silentDns: behaviour(1, 'timeout', 0, { dns: 'silent' }),
  hangingHandshake: behaviour(2, 'timeout', 0, { tls: 'hang' }),
  hangingReply: behaviour(0.6, 'timeout', 1, { reply: () => () => undefined }),
};

/** The ways in which sites answer a census, each with the outcome that the method gives it. */
export const BEHAVIOURS = { ...WITH_CARD, ...WITHOUT_CARD };
export type BehaviourName = keyof typeof BEHAVIOURS;

export const CARD_MIX = mapValues(WITH_CARD, ({ share }) => share);
export const CARDLESS_MIX = mapValues(WITHOUT_CARD, ({ share }) => share);

/** Idle timeouts in seconds, by share of sites: a few very short ones, Apache's default and nginx's. */
export const IDLE_MIX = { '1': 3, '2': 3, '5': 34, '75': 60 };

/** The operator's own site, which a crawl uses for its connectivity checks. */
export const OPERATOR_SITE: Site = { dnsMs: 10, handshakeMs: 30 };

/** The headers by which the demo's CDNs are recognised. */
const CDN_HEADERS = {
  large: { 'CF-Ray': '0-DEMO' },
  medium: { 'X-Amz-Cf-Id': 'demo' },
  small: { 'X-Served-By': 'cache-demo' },
  none: {},
};
export const CDN_MIX = { large: 36, medium: 7, small: 4, none: 53 };

export function behindCdn(site: Site, cdn: keyof typeof CDN_HEADERS): Site {
  const marked = (reply?: Reply): Reply | undefined =>
    typeof reply === 'object' ? { ...reply, headers: { ...reply.headers, ...CDN_HEADERS[cdn] } } : reply;
  return { ...site, reply: (path) => marked(site.reply?.(path)) };
}

/** The bare host of a site that lives on its `www.` form. */
export function forwardingToWww(host: string): Site {
  return { reply: (path) => redirectTo(`https://www.${host}${path}`) };
}
