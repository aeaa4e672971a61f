import { groupBy, sum } from '../../shared/basics/collections';
import { formatCount, plural } from '../../shared/basics/format';
import { parseJson } from '../../shared/basics/json';
import { FACTS, type NumberedCard } from '../../shared/cards/cards';
import { isCard, OUTCOMES } from '../../shared/census/outcomes';
import { rangeOf } from '../../shared/census/ranges';
import { visibilityOf, type Visibility } from '../../shared/census/visibility';
import { cardCount, countOf, isLater, type CrawlSummary, type Total } from '../../shared/crawls/crawls';
import type { Adoption, ComparedTotal, Comparison, Share } from '../../shared/reports/comparison';
import { ABSENCE, type Absence, type CardChange, type CardChanges } from '../../shared/reports/comparison';
import { siteOf } from '../base/public-suffix';
import { DomainTable, USUAL_NAME_BYTES } from '../lists/domain-table';
import { CardStore } from '../store/card-store';
import { CrawlTallies, type FateRow } from '../store/crawl-rows';
import { Coverage, isComparable, type Stored } from './coverage';
import { describeRankOrderedSample } from './departures';
import { changeIn, shareIn } from './estimates';
import { diffJson, FieldTallies } from './field-changes';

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
  // A list whose configuration Tranco did not give has no ranking period either.
  const hasSubdomains = list.tranco.windowStart !== null && !list.tranco.payLevelDomains;
  return `Tranco's top ${size}${hasSubdomains ? ', with subdomains' : ''}`;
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

const MOST_TALLIES = 30;

export interface CrawlPair {
  a: CrawlSummary;
  b: CrawlSummary;
  /** All the crawls of the data folder. */
  all: readonly CrawlSummary[];
  /** For an edition, whose readers know nothing of this data folder and must not learn a site's name. */
  isPublished?: boolean;
}

const servingOf = (card: NumberedCard): object =>
  Object.fromEntries(FACTS.filter(({ isCompared }) => isCompared).map(({ key }) => [key, card[key]]));

/**
 * Finds the domains that both crawls checked, from their lists. For each site that has a card in only one crawl,
 * `absences` says why the other has none. A domain that it did not list is left out.
 */
async function overlapOf(
  a: Coverage,
  b: Coverage,
): Promise<{ absences: Map<string, Absence>; shared: CardChanges['shared'] }> {
  const absences = new Map<string, Absence>();
  const removed = new Set<string>();

  async function forEachChecked(side: Coverage, visit: (site: string, rank: number) => void): Promise<void> {
    const other = side === a ? b : a;
    const lacksCard = (site: string): boolean => other.cards.has(site) && !side.cards.has(site);
    await side.forEachInPopulation((site) => {
      if (lacksCard(site)) absences.set(site, ABSENCE.notSampled);
    });
    await side.forEachTarget(
      ({ name, site, rank, state }) => {
        if (isComparable(state)) visit(site, rank);
        if (!lacksCard(site)) return;
        const wasRemoved = side.wasRemoved(name);
        if (wasRemoved) removed.add(site);
        absences.set(site, state !== 'checked' ? state : wasRemoved ? ABSENCE.unknown : ABSENCE.checked);
      },
      { other: other.crawl },
    );
  }

  // A sample goes second, since its own ranges give the weights.
  const [first, second] = a.crawl.list.sample && !b.crawl.list.sample ? [b, a] : [a, b];
  const sites = new DomainTable(first.crawl.listed, USUAL_NAME_BYTES * first.crawl.listed);
  await forEachChecked(first, (site, rank) => sites.add(site, rank));
  const strata = second.crawl.ranges.map((each) => ({ ...each, checked: 0, a: 0, b: 0, gained: 0, lost: 0 }));
  await forEachChecked(second, (site, rank) => {
    const stratum = strata.find(({ range }) => range === rangeOf(rank));
    if (!stratum || !sites.has(site) || removed.has(site)) return;
    stratum.checked++;
    const [inA, inB] = [a.cards.has(site), b.cards.has(site)];
    stratum.a += Number(inA);
    stratum.b += Number(inB);
    if (inA !== inB) stratum[inB ? 'gained' : 'lost']++;
  });

  const isSample = second.crawl.list.sample !== null;
  return {
    absences,
    shared: {
      domains: sum(strata, ({ checked }) => checked),
      a: { cards: sum(strata, (stratum) => stratum.a), ...shareIn(strata, (stratum) => stratum.a, isSample) },
      b: { cards: sum(strata, (stratum) => stratum.b), ...shareIn(strata, (stratum) => stratum.b, isSample) },
      change: changeIn(strata, isSample),
      isExact: a.isExact && b.isExact,
    },
  };
}

/** The cards that are new, gone or changed from crawl `a` to crawl `b`. */
async function cardChanges(
  stored: Stored,
  { a, b, all, isPublished = false }: CrawlPair,
): Promise<CardChanges> {
  const store = new CardStore(stored.db);
  const [before, after] = [new Coverage(stored, a), new Coverage(stored, b)];
  const { absences, shared } = await overlapOf(before, after);

  const onlyIn = (side: Coverage, other: Coverage, kind: 'new' | 'gone'): CardChange[] =>
    [...side.cards]
      .filter(([site]) => !other.cards.has(site))
      .map(([site, { id, domain, shape }]) => {
        const absence = absences.get(site) ?? (kind === 'gone' ? ABSENCE.left : ABSENCE.joined);
        return {
          domain,
          kind: absence === ABSENCE.checked ? kind : 'not-asked',
          shape,
          cards: [{ crawlId: side.crawl.id, cardId: id }],
          onlyIn: side.crawl.id,
          absence,
          fields: [],
          fieldCount: 0,
        };
      });

  const tallies = new FieldTallies(isPublished);
  const kept = [...after.cards].flatMap(([site, card]): CardChange | [] => {
    const { domain, shape } = card;
    const old = before.cards.get(site);
    if (!old) return [];
    const [oldBody, body] = [store.body(old.id), store.body(card.id)];
    const listed = tallies.addCard([
      ...(oldBody === body ? [] : diffJson(parseJson(oldBody), parseJson(body))),
      ...diffJson(servingOf(old), servingOf(card), 'served', ['served']),
    ]);
    const cards = [
      { crawlId: a.id, cardId: old.id },
      { crawlId: b.id, cardId: card.id },
    ];
    return { domain, kind: 'changed', shape, cards, onlyIn: null, absence: null, ...listed };
  });

  const changed = kept.filter(({ fieldCount }) => fieldCount > 0);
  const changes = [...onlyIn(after, before, 'new'), ...onlyIn(before, after, 'gone'), ...changed].sort(
    (one, other) => Number(one.kind === 'not-asked') - Number(other.kind === 'not-asked'),
  );
  const count = (wanted: CardChange['kind']): number => changes.filter(({ kind }) => kind === wanted).length;
  const unchanged = kept.length - changed.length;
  const { baseline, rows } = new CrawlTallies(stored.db).fates(b);
  const fates = rows.filter(({ outcome }) => !isCard(outcome) && outcome !== 'opted-out');
  // A card that was gone, and has been removed since, still counts, as it does in every total.
  const unnamed = sum(fates, (fate) => fate.count) - count('gone');
  const knowsWhy = baseline === a.uid && unnamed >= 0 && unnamed <= before.removedCards;
  const goneAndRemoved = knowsWhy ? unnamed : 0;
  const heldEarlier = new Set(
    all
      .filter((crawl) => isLater(a, crawl))
      .flatMap(({ id }) => store.held(id).map(({ domain }) => siteOf(domain))),
  );
  return {
    changes,
    counts: {
      new: count('new'),
      gone: count('gone') + goneAndRemoved,
      changed: changed.length,
      unchanged,
      notAsked: count('not-asked'),
    },
    unchanged,
    returned: changes.filter(({ kind, domain }) => kind === 'new' && heldEarlier.has(siteOf(domain))).length,
    goneAndRemoved,
    cannotTell: changes.filter(({ absence }) => absence === ABSENCE.unknown).length,
    whyGone: knowsWhy ? fates.map(({ outcome, detail, count }) => ({ outcome, detail, count })) : null,
    goneAs: knowsWhy && b.challenged !== null ? goneAs(fates) : null,
    changedFields: tallies.top(MOST_TALLIES),
    shared,
  };
}

function goneAs(fates: readonly FateRow[]): CardChanges['goneAs'] {
  const seenAs = (wanted: Visibility): number =>
    sum(fates, (fate) => (visibilityOf(fate) === wanted ? fate.count - fate.inconclusive : 0));
  return {
    withdrawn: seenAs('noCard'),
    blocked: seenAs('couldNotSee') + sum(fates, (fate) => fate.inconclusive),
    noSite: seenAs('noSite'),
  };
}
