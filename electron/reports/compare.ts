import { groupBy, sum } from '../../shared/basics/collections';
import { formatCount, plural } from '../../shared/basics/format';
import { OUTCOMES, isCard } from '../../shared/census/outcomes';
import { isLater, cardCount, countOf, type CrawlSummary, type Total } from '../../shared/crawls/crawls';
import type { Adoption, ComparedTotal, Comparison, Share } from '../../shared/reports/comparison';
import { cardChanges, type CrawlPair } from './card-changes';
import type { Stored } from './coverage';
import { describeRankOrderedSample } from './departures';
import { shareIn } from './estimates';

type Setting = (crawl: CrawlSummary) => unknown;

function inRuns(valueOf: (run: CrawlSummary['runs'][number]) => unknown): Setting {
  return ({ runs }) => [...new Set(runs.map(valueOf))];
}

const SETTINGS: Record<string, Setting> = {
  'bot names, which robots.txt can treat differently': ({ identity }) => identity.token.toLowerCase(),
  'the number of top-ranked domains': ({ list }) => list.top,
  samples: ({ list }) => list.sample,
  'pacing between requests': inRuns(({ network }) => network.originIntervalMs),
  'resolvers, ports, allowed networks or certificate authorities': inRuns(
    ({ network: { dnsServer, httpsPort, allowNets, caFile } }) =>
      [dnsServer?.replace(/(?<=\.\d+):\d+$/, ''), httpsPort === 443, allowNets, caFile === null].join(),
  ),
  'releases of Canvass': inRuns(({ canvassVersion }) => canvassVersion),
  'runtimes, which can accept different certificates': inRuns(({ runtime }) => runtime),
};

/** Each is about one of the two crawls, by the given name. */
const CAUTIONS: ((crawl: CrawlSummary, name: string) => string | false | null)[] = [
  ({ state }, name) =>
    state !== 'finished' &&
    `${name} has not finished, so its totals are partial, and it may find more cards.`,
  ({ origin }, name) =>
    origin &&
    !origin.listsAllUnchecked &&
    `${name} was imported. Its file does not name the domains that had opted out or were removed, so a card that it lacks may be reported as not compared. Adoption counts those domains as having no card.`,
  describeRankOrderedSample,
  ({ unprocessed }, name) =>
    unprocessed > 0 &&
    `${name} left ${plural(unprocessed, 'domain')} unprocessed, and a card may be among them.`,
];

function warningsFor({ a, b, isPublished }: CrawlPair): string[] {
  const nameOf = (crawl: CrawlSummary): string =>
    !isPublished ? `Crawl ${crawl.id}` : crawl === a ? 'The earlier crawl' : 'This crawl';
  const differing = Object.entries(SETTINGS).filter(
    ([, of]) => JSON.stringify(of(a)) !== JSON.stringify(of(b)),
  );
  // The same rows can come in two files, and one file can be cut at two ranks.
  const isSameList = a.list.sha256 === b.list.sha256 || a.list.populationSha256 === b.list.populationSha256;
  return [
    isLater(a, b) && `Crawl ${a.id} is the later of the two, so "new" and "gone" are reversed.`,
    !isSameList && 'The crawls used different lists. Some differences may come from that alone.',
    Boolean(a.vantage && b.vantage && a.vantage !== b.vantage) &&
      'The crawls were declared to be from different vantage points. Some differences may come from that alone.',
    (a.redirectedOffSite === null) !== (b.redirectedOffSite === null) &&
      'One crawl is from an earlier release, which counted more blocked sites as "No card".',
    ...differing.map(
      ([what]) => `The crawls used different settings: ${what}. Some differences may come from that alone.`,
    ),
    ...CAUTIONS.flatMap((caution) => [a, b].map((crawl) => caution(crawl, nameOf(crawl)))),
  ].filter((warning) => typeof warning === 'string');
}

/** Two censuses of one list always differ a little in how many domains they checked. */
const COMPARABLE_SIZES = 0.1;

type Choice = (total: Total) => boolean;

export const hasCard: Choice = ({ outcome }) => isCard(outcome);

export function shareOf({ totals, ranges, list }: CrawlSummary, isChosen: Choice): Share {
  const chosen = totals.filter(isChosen);
  return shareIn(ranges, ({ range }) => countOf(chosen, { range }), list.sample !== null);
}

/** A file does not say which ranking it is, so only its size can tell one scope from another. */
function scopeOf({ list, ranges }: CrawlSummary): string {
  const size = formatCount(sum(ranges, ({ population }) => population));
  if (!list.tranco) return `${size} names from a file`;
  return `Tranco's top ${size}${list.tranco.payLevelDomains ? '' : ', with subdomains'}`;
}

function adoptionOf(crawl: CrawlSummary): Adoption {
  const { id, startedAt, totals, checked, list } = crawl;
  return {
    crawlId: id,
    startedAt,
    cards: cardCount(totals),
    checked,
    ...shareOf(crawl, hasCard),
    isEstimate: list.sample !== null,
    top: list.top,
    scope: crawl.origin ? `${scopeOf(crawl)}, by ${crawl.identity.token} (imported)` : scopeOf(crawl),
  };
}

export async function compareCrawls(stored: Stored, pair: CrawlPair): Promise<Comparison> {
  const { a, b, all } = pair;
  function compared(isChosen: Choice): Omit<ComparedTotal, 'outcome'> {
    const [ofA, ofB] = [shareOf(a, isChosen), shareOf(b, isChosen)];
    return {
      a: countOf(a.totals.filter(isChosen), {}),
      b: countOf(b.totals.filter(isChosen), {}),
      shareA: ofA.share,
      shareB: ofB.share,
      intervalA: ofA.interval,
      intervalB: ofB.interval,
    };
  }
  const hasSample = a.list.sample !== null || b.list.sample !== null;
  const detailed = groupBy(
    [...a.totals, ...b.totals].filter(({ detail }) => detail),
    ({ outcome, detail }) => `${outcome} ${detail}`,
  );
  return {
    a: a.id,
    b: b.id,
    warnings: warningsFor(pair),
    adoption: all
      .filter(({ state }) => state === 'finished')
      .map(adoptionOf)
      .reverse(),
    whole: { a: shareOf(a, hasCard), b: shareOf(b, hasCard) },
    totals: OUTCOMES.map((outcome) => ({ outcome, ...compared((total) => total.outcome === outcome) })),
    details: [...detailed.values()]
      .map((totals) => {
        const { outcome, detail } = totals[0] as Total;
        return { outcome, detail, ...compared((total) => totals.includes(total)) };
      })
      .sort((one, other) => other.a + other.b - one.a - one.b),
    hasSample,
    isSameSize: a.listed === b.listed,
    areCountsComparable:
      !hasSample && Math.abs(a.checked - b.checked) <= COMPARABLE_SIZES * Math.max(a.checked, b.checked),
    ...(await cardChanges(stored, pair)),
  };
}
