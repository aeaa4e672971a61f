import type { Classification } from '../../shared/census/outcomes';
import { RANGES, rangeOf, type Range } from '../../shared/census/ranges';
import { cardCount, countOf, type CrawlSummary } from '../../shared/crawls/crawls';
import { isNetworkName, type OptOutScope } from '../../shared/desk/opt-outs';
import { ABSENCE, type Absence } from '../../shared/reports/comparison';
import { coveringEntry, siteOf } from '../base/public-suffix';
import { parseStoredLine, storedLines, verifyStoredList } from '../lists/stored-list';
import type { RankedName } from '../lists/domain-table';
import { CrawlStore } from '../store/crawl-store';
import { CrawlTallies } from '../store/crawl-rows';
import { OptOutStore } from '../store/opt-out-store';
import type { Database } from '../store/sqlite';
import type { NumberedCard } from '../../shared/cards/cards';
import { CardStore } from '../store/card-store';
import { coverOf, tombstonesIn } from '../store/tombstones';

/** What is stored of the crawls: the database, and the folder of their lists. */
export interface Stored {
  db: Database;
  lists: string;
}

type TargetState = 'checked' | Absence;

interface Target extends RankedName {
  site: string;
  position: number;
  state: TargetState;
}

/** The sites on which a crawl found a card, and those that it checked. */
export class Coverage {
  /** By site. */
  readonly cards: ReadonlyMap<string, NumberedCard>;
  readonly removedCards: number;
  /** False if it has removed cards or left out a network, and once `forEachTarget` has met a domain of which it cannot tell. */
  isExact: boolean;
  private readonly cover: (name: string) => unknown;

  constructor(
    private readonly stored: Stored,
    readonly crawl: CrawlSummary,
  ) {
    const held = new CardStore(stored.db).held(crawl.id);
    this.cards = new Map(held.map((card) => [siteOf(card.domain), card]));
    this.removedCards = cardCount(crawl.totals) - held.length;
    this.isExact = this.removedCards === 0 && !crawl.totals.some(isNetworkOptOut);
    this.cover = coverOf(tombstonesIn(stored.db));
  }

  /** Whether a name may have had a card here, which has lost its name. */
  wasRemoved(name: string): boolean {
    return this.removedCards > 0 && Boolean(this.cover(name));
  }

  /** The domains that it set out to check, or those of them that are among `sites`. Networks' opt-outs are allowed for only on the cards of `other`. */
  forEachTarget(
    visit: (target: Target) => void,
    { other, sites }: { other?: CrawlSummary; sites?: ReadonlyMap<string, unknown> } = {},
  ): Promise<void> {
    const stateOf = targetStates(this.stored.db, this.crawl, other);
    return this.forEachIn(this.crawl.list.selectedSha256, ({ name, rank }, position) => {
      const site = siteOf(name);
      if (sites && !sites.has(site)) return;
      let state = stateOf(name, rangeOf(rank), position);
      if (state !== 'checked' && this.cards.has(site)) state = 'checked';
      if (state === ABSENCE.unknown) this.isExact = false;
      visit({ name, rank, site, position, state });
    });
  }

  /** The domains from which it drew its sample. A census has none. */
  async forEachInPopulation(visit: (site: string, name: string) => void): Promise<void> {
    const { sample, populationSha256 } = this.crawl.list;
    if (sample) await this.forEachIn(populationSha256, ({ name }) => visit(siteOf(name), name));
  }

  private async forEachIn(
    sha256: string,
    visit: (entry: RankedName, position: number) => void,
  ): Promise<void> {
    await verifyStoredList(this.stored.lists, sha256);
    let position = 0;
    for await (const lines of storedLines(this.stored.lists, sha256))
      for (const line of lines) visit(parseStoredLine(line), position++);
  }
}

/** A domain that may not have been checked stays in a comparison. Leaving out only those with a card would bias it. */
export const isComparable = (state: TargetState): boolean => state === 'checked' || state === ABSENCE.unknown;

/** The opt-outs that held all through a crawl, and those that held at any time in it. */
function optOutsDuring(
  db: Database,
  { startedAt, runs }: CrawlSummary,
): Record<'always' | 'ever', Map<string, OptOutScope>> {
  const endedAt = runs.at(-1)?.endedAt ?? new Date().toISOString();
  const [always, ever] = [new Map<string, OptOutScope>(), new Map<string, OptOutScope>()];
  for (const { action, name, scope, at } of new OptOutStore(db).eventsAfter(0)) {
    if (at > endedAt) continue;
    const isBefore = at <= startedAt;
    if (action === 'added') for (const held of isBefore ? [always, ever] : [ever]) held.set(name, scope);
    else for (const held of isBefore ? [always, ever] : [always]) held.delete(name);
  }
  return { always, ever };
}

const isNetworkOptOut = ({ outcome, detail }: Classification): boolean =>
  outcome === 'opted-out' && detail === 'network';

/** No address is stored, so nothing says which domains a network's opt-out kept `crawl` from. */
function mayExcludeCardsOf(other: CrawlSummary, crawl: CrawlSummary, db: Database): boolean {
  const { baseline, rows } = new CrawlTallies(db).fates(crawl);
  if (baseline === other.uid) return rows.some(isNetworkOptOut);
  // The other crawl found its cards outside the networks that it left out itself.
  const { always } = optOutsDuring(db, other);
  return (
    other.origin !== null ||
    [...optOutsDuring(db, crawl).ever.keys()].some((name) => isNetworkName(name) && !always.has(name))
  );
}

/** Gives the way to tell whether a crawl checked one of its targets. No result is stored for one, so it is worked out. */
function targetStates(
  db: Database,
  crawl: CrawlSummary,
  other?: CrawlSummary,
): (name: string, range: Range, position: number) => TargetState {
  const { next, released } = new CrawlStore(db).position(crawl.id);
  const givenBack = new Set(released);
  const unchecked = new CrawlTallies(db).uncheckedPositions(crawl);
  const { origin } = crawl;
  const { always, ever } = optOutsDuring(db, crawl);
  const excluded = other && mayExcludeCardsOf(other, crawl, db) ? crawl.totals.filter(isNetworkOptOut) : [];
  const withUnprocessed = crawl.ranges.filter(({ unprocessed }) => unprocessed > 0).map(({ range }) => range);
  const withOptOuts = RANGES.filter((range) => countOf(crawl.totals, { range, outcome: 'opted-out' }) > 0);
  return (name, range, position) => {
    if (position >= next || givenBack.has(position)) return ABSENCE.notReached;
    if (unchecked?.has(position)) return origin?.listsAllUnchecked ? ABSENCE.notChecked : ABSENCE.unprocessed;
    const hasOptOuts = withOptOuts.includes(range);
    // An older crawl file does not say which domains had opted out, or were removed.
    if (origin && !origin.listsAllUnchecked && (hasOptOuts || origin.rangesWithRemovals.includes(range)))
      return ABSENCE.unknown;
    if (!origin && hasOptOuts && coveringEntry(name, (entry) => ever.get(entry)))
      return coveringEntry(name, (entry) => always.get(entry)) ? ABSENCE.optedOut : ABSENCE.unknown;
    if (excluded.some((total) => total.range === range)) return ABSENCE.unknown;
    return !unchecked && withUnprocessed.includes(range) ? ABSENCE.unknown : 'checked';
  };
}

/** For a crawl file: the places of the domains that were unprocessed, opted out or removed. Null if they are not all known. */
export async function uncheckedPlaces(stored: Stored, crawl: CrawlSummary): Promise<number[] | null> {
  const isKnown = crawl.origin
    ? crawl.origin.listsAllUnchecked
    : new CrawlTallies(stored.db).uncheckedPositions(crawl);
  if (!isKnown) return null;
  const coverage = new Coverage(stored, crawl);
  const places: number[] = [];
  await coverage.forEachTarget(({ name, site, position, state }) => {
    if (state !== 'checked' || (coverage.wasRemoved(name) && !coverage.cards.has(site)))
      places.push(position);
  });
  return places;
}
