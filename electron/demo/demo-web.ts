import { hash } from 'node:crypto';
import type { Outcome } from '../../shared/census/outcomes';
import { withoutWww } from '../base/names';
import {
  CDN_MIX,
  behindCdn,
  BEHAVIOURS,
  CARDLESS_MIX,
  CARD_MIX,
  IDLE_MIX,
  OPERATOR_SITE,
  forwardingToWww,
  type BehaviourName,
} from './behaviours';
import { TRADES, olderCard, servedCard, type Business, type Shape, type TradeName } from './demo-cards';
import { Dice } from './dice';
import { page, type Page, type SiteDirectory } from './site';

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
