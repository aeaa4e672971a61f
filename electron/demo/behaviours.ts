import { CARD_PATH, LEGACY_CARD_PATH, ROBOTS_PATH } from '../../shared/census/method';
import type { Outcome } from '../../shared/census/outcomes';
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

/** The pages that differ from site to site. */
export interface Content {
  host: string;
  card: (shape: 'v1' | 'v0.3' | 'older') => Page;
}

export interface Behaviour {
  outcome: Outcome;
  /** How many requests it gets if it does not redirect to its `www.` form. */
  requests: number;
  site: (content: Content) => Site;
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

const forbidden = (heading: string, headers?: Page['headers']): Page => ({
  ...page('text/html', `<h1>${heading}</h1>`, headers),
  status: 403,
});

function serving(routes: Record<string, Reply>, otherwise: Reply = MISSING): Site {
  const pages: Record<string, Reply> = { [ROBOTS_PATH]: ROBOTS, '/': HOME, '/contact': CONTACT, ...routes };
  return { reply: (path) => pages[path] ?? otherwise };
}

function behaviour(outcome: Outcome, requests: number, site: Site | Behaviour['site']): Behaviour {
  return { outcome, requests, site: typeof site === 'function' ? site : () => site };
}

/** The ways in which sites answer a census, each with the outcome that the method gives it. */
export const BEHAVIOURS = {
  cardV1: behaviour('card-v1', 2, ({ card }) => serving({ [CARD_PATH]: card('v1') })),
  cardV03: behaviour('card-v0.3', 2, ({ card }) => serving({ [CARD_PATH]: card('v0.3') })),
  cardAtOldPath: behaviour('card-v0.3', 3, ({ card }) => serving({ [LEGACY_CARD_PATH]: card('v0.3') })),
  olderCard: behaviour('json-not-card', 3, ({ card }) => serving({ [LEGACY_CARD_PATH]: card('older') })),
  jsonError: behaviour('json-not-card', 3, serving({}, jsonPage({ error: 'unknown route' }))),
  soft404: behaviour('not-json', 3, serving({}, HOME)),
  plainText: behaviour('not-json', 3, serving({}, page('text/plain', 'OK\n'))),
  notFound: behaviour('http-error', 3, serving({})),
  forbidden: behaviour('http-error', 3, serving({}, forbidden('Forbidden'))),
  challenged: behaviour(
    'http-error',
    3,
    serving({}, forbidden('Checking your browser', { 'cf-mitigated': 'challenge' })),
  ),
  challengedWith202: behaviour(
    'not-json',
    3,
    serving({}, { status: 202, headers: { 'x-amzn-waf-action': 'challenge' } }),
  ),
  rateLimited: behaviour('http-error', 3, serving({}, { status: 429, headers: { 'Retry-After': '120' } })),
  crossHost: behaviour('redirect-error', 3, ({ host }) =>
    serving({}, redirectTo(`https://agents.${host}${CARD_PATH}`)),
  ),
  toPlainHttp: behaviour('redirect-error', 3, ({ host }) => serving({}, redirectTo(`http://${host}/`, 302))),
  barred: behaviour(
    'robots-disallowed',
    1,
    serving({
      [ROBOTS_PATH]: page(
        'text/plain',
        '# Only search engines are welcome.\nUser-agent: Googlebot\nAllow: /\n\nUser-agent: *\nDisallow: /\n',
      ),
    }),
  ),
  movedAway: behaviour(
    'robots-disallowed',
    1,
    serving({ [ROBOTS_PATH]: redirectTo('https://parked-names.demo/') }),
  ),
  robotsDown: behaviour('robots-disallowed', 1, serving({ [ROBOTS_PATH]: { status: 503 } })),
  noSuchName: behaviour('network-error', 0, { dns: 'nxdomain' }),
  brokenZone: behaviour('network-error', 0, { dns: 'servfail' }),
  refused: behaviour('network-error', 0, { dns: [CLOSED_ADDRESS] }),
  privateAddress: behaviour('network-error', 0, { dns: [BLOCKED_ADDRESS] }),
  wrongName: behaviour('network-error', 0, { tls: 'wrong-name' }),
  brokenChain: behaviour('network-error', 0, { tls: 'broken-chain' }),
  expired: behaviour('network-error', 0, { tls: 'expired' }),
  reset: behaviour('network-error', 1, { reply: () => (response) => response.destroy() }),
  originDown: behaviour('network-error', 1, serving({ [ROBOTS_PATH]: { status: 530 } })),
  silentDns: behaviour('timeout', 0, { dns: 'silent' }),
  hangingHandshake: behaviour('timeout', 0, { tls: 'hang' }),
  hangingReply: behaviour('timeout', 1, { reply: () => () => undefined }),
} satisfies Record<string, Behaviour>;

export type BehaviourName = keyof typeof BEHAVIOURS;

/** Shares of sites without a card, in percent. They are assumptions about the web, not measurements of it. */
export const CARDLESS_MIX: Partial<Record<BehaviourName, number>> = {
  notFound: 46,
  forbidden: 2,
  challenged: 4.4,
  challengedWith202: 0.6,
  rateLimited: 0.6,
  soft404: 10,
  plainText: 0.6,
  jsonError: 1,
  olderCard: 0.4,
  crossHost: 2,
  toPlainHttp: 0.5,
  barred: 3,
  movedAway: 5,
  robotsDown: 1,
  noSuchName: 11,
  brokenZone: 0.8,
  refused: 1.5,
  privateAddress: 0.3,
  wrongName: 2,
  brokenChain: 0.7,
  expired: 0.7,
  reset: 0.5,
  originDown: 0.4,
  silentDns: 1,
  hangingHandshake: 2,
  hangingReply: 0.6,
};

export const CARD_MIX: Partial<Record<BehaviourName, number>> = {
  cardV1: 45,
  cardV03: 40,
  cardAtOldPath: 15,
};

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
  return {
    ...site,
    reply: (path) => {
      const reply = site.reply?.(path);
      return typeof reply === 'object'
        ? { ...reply, headers: { ...reply.headers, ...CDN_HEADERS[cdn] } }
        : reply;
    },
  };
}

/** The bare host of a site that lives on its `www.` form. */
export function forwardingToWww(host: string): Site {
  return { reply: (path) => redirectTo(`https://www.${host}${path}`) };
}
