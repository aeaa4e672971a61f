import { hash } from 'node:crypto';
import { mapValues } from '../../shared/basics/collections';
import { CARD_PATH, LEGACY_CARD_PATH, ROBOTS_PATH } from '../../shared/census/method';
import type { Outcome } from '../../shared/census/outcomes';
import { withoutWww } from '../base/names';
import type { Shape } from './demo-cards';
import { TRADES, olderCard, servedCard, type Business, type TradeName } from './demo-cards';
import { Dice } from './dice';
import {
  BLOCKED_ADDRESS,
  CLOSED_ADDRESS,
  jsonPage,
  page,
  redirectTo,
  type Page,
  type Reply,
  type Site,
  type SiteDirectory,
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
const CDN_MIX = { large: 36, medium: 7, small: 4, none: 53 };

function behindCdn(site: Site, cdn: keyof typeof CDN_HEADERS): Site {
  const marked = (reply?: Reply): Reply | undefined =>
    typeof reply === 'object' ? { ...reply, headers: { ...reply.headers, ...CDN_HEADERS[cdn] } } : reply;
  return { ...site, reply: (path) => marked(site.reply?.(path)) };
}

/** The bare host of a site that lives on its `www.` form. */
export function forwardingToWww(host: string): Site {
  return { reply: (path) => redirectTo(`https://www.${host}${path}`) };
}

// `.demo` is no real top-level domain, so none of these names can be anyone's.
const STARTS =
  'amber birch blue bright cedar clear copper coral ember fern granite harbor iron juniper lumen maple'.split(
    ' ',
  );
const ENDS =
  'bay bridge brook cliff crest field gate grove hill lane line mill peak point ridge stone vale wave well wood'.split(
    ' ',
  );

/** Cards are far more common here than on the real web, so that there is something to look at. */
const TIERS = [
  { firstRank: 1, step: 4, count: 250, cardShare: 0.16 },
  { firstRank: 1_001, step: 22, count: 400, cardShare: 0.1 },
  { firstRank: 10_001, step: 160, count: 550, cardShare: 0.06 },
  { firstRank: 100_001, step: 1_100, count: 800, cardShare: 0.03 },
];

/** The first sites of the list, which the console offers as probes to try. */
export const SHOWCASE: { behaviour: BehaviourName; label: string }[] = [
  { behaviour: 'cardV1', label: 'A v1.0 card' },
  { behaviour: 'crossHost', label: 'A redirect to another host' },
  { behaviour: 'barred', label: 'Disallowed by robots.txt' },
  { behaviour: 'soft404', label: 'An error page with status 200' },
  { behaviour: 'brokenChain', label: 'A broken certificate chain' },
  { behaviour: 'olderCard', label: 'A card older than A2A 0.2.5' },
  { behaviour: 'hangingReply', label: 'A server that never answers' },
];

export const DEMO_OPERATOR = 'census.demo';

const INVALID_NAMES = ['192.0.2.10', 'intranet', 'printer.local', '_dmarc.mail.demo'];
const INVALID_EVERY = 450;
const OPTED_OUT_EVERY = 170;

export interface DemoEntry extends Business {
  rank: number;
  behaviour: BehaviourName;
  outcome: Outcome;
}

/** The web moves on between crawls: in each later `era`, a few sites gain, lose or revise a card. */
export function demoEntries(era = 0): DemoEntry[] {
  const trades = Object.keys(TRADES) as TradeName[];
  const brands = STARTS.flatMap((start) => ENDS.map((end) => start + end));
  const places = TIERS.flatMap(({ firstRank, step, count, cardShare }) =>
    Array.from({ length: count }, (_, index) => ({ rank: firstRank + index * step, cardShare })),
  );
  return places.map(({ rank, cardShare }, index) => {
    // A stride that shares no factor with the number of names visits each once.
    const slot = (index * 1_187 + 333) % (brands.length * trades.length);
    const brand = brands[slot % brands.length] ?? '';
    const trade = trades[Math.floor(slot / brands.length)] ?? 'labs';
    const dice = new Dice(index);
    const hasCard =
      dice.next() < cardShare * (1 + 0.15 * era) && !new Dice(index + 7_000 * era).chance(era && 0.05);
    const usual = dice.weighted<BehaviourName>(hasCard ? CARD_MIX : CARDLESS_MIX);
    // Some sites with a card move behind bot protection.
    const isWalled = hasCard && new Dice(index + 3e7).chance(0.06 * era);
    const behaviour = SHOWCASE[index]?.behaviour ?? (isWalled ? 'challenged' : usual);
    const host = `${brand}-${trade}.demo`;
    const entry = { rank, brand, trade, behaviour, host, outcome: BEHAVIOURS[behaviour].outcome };
    const number = index + 1;
    if (number % INVALID_EVERY === 0)
      return { ...entry, host: INVALID_NAMES[number / INVALID_EVERY - 1] ?? '', outcome: 'invalid-domain' };
    return number % OPTED_OUT_EVERY === 0 ? { ...entry, outcome: 'opted-out' } : entry;
  });
}

/** `published` holds the operator's own pages, by URL. */
export function demoSites(era = 0, published = new Map<string, Page>()): SiteDirectory {
  const entries = new Map(demoEntries(era).map((entry) => [entry.host, entry]));
  return (host) => {
    if (host === DEMO_OPERATOR)
      return { ...OPERATOR_SITE, reply: (path) => published.get(`https://${host}${path}`) };
    const entry = entries.get(withoutWww(host));
    if (!entry) return undefined;
    const dice = new Dice(entry.rank + 1e7);
    const roundTrip = dice.delay(22);
    const timing = { dnsMs: dice.delay(25), handshakeMs: 2 * roundTrip, replyMs: roundTrip + dice.delay(20) };
    const { requests, site } = BEHAVIOURS[entry.behaviour];
    const livesOnWww = requests > 1 && (dice.chance(0.3) || entry.rank === 1);
    const content = { host: entry.host, card: (shape: Shape) => cardPage(entry, shape, era) };
    const own = livesOnWww && host === entry.host ? forwardingToWww(host) : site(content);
    return { ...timing, idleMs: 1000 * Number(dice.weighted(IDLE_MIX)), ...behindCdn(own, cdnOf(entry)) };
  };
}

function cdnOf({ behaviour, rank }: DemoEntry): keyof typeof CDN_MIX {
  if (behaviour === 'challenged') return 'large';
  return behaviour === 'challengedWith202' ? 'medium' : new Dice(rank + 5e7).weighted(CDN_MIX);
}

const CARD_TYPES = ['application/json', 'application/json', 'application/json; charset=utf-8'];
const CACHE_CONTROLS = ['public, max-age=3600', 'max-age=300', 'no-cache', 'public, max-age=86400'];
const SIGNATURE_HEADER = Buffer.from('{"alg":"ES256","typ":"JOSE","kid":"card-key"}').toString('base64url');

function cardPage(entry: DemoEntry, shape: Shape, era: number): Page {
  const dice = new Dice(entry.rank + 2e7);
  const revision = dice.chance(0.2) ? era : 0;
  const json = shape === 'older' ? olderCard(entry, dice) : servedCard(entry, shape, dice, revision);
  const digest = hash('sha512', JSON.stringify(json), 'base64url');
  // The census counts signatures without checking them, and these would not pass.
  const signatures =
    shape === 'v1' && dice.chance(0.25) ? [{ protected: SIGNATURE_HEADER, signature: digest }] : undefined;
  return page(dice.pick(CARD_TYPES), JSON.stringify({ ...json, signatures }, null, 2), {
    ...(dice.chance(0.6) && { 'Cache-Control': dice.pick(CACHE_CONTROLS) }),
    ...(dice.chance(0.5) && { ETag: `"${digest.slice(0, 12)}"` }),
  });
}
