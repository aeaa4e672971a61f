import { rangeOf } from '../../shared/census/ranges';
import { cardCount, countOf, type CrawlSummary, type Total } from '../../shared/crawls/crawls';
import { isNetworkName, type OptOutScope } from '../../shared/desk/opt-outs';
import { ABSENCE, type Absence } from '../../shared/reports/comparison';
import { coveringEntry, siteOf } from '../base/public-suffix';
import { parseStoredLine, storedLines, verifyStoredList } from '../lists/stored-list';
import type { RankedName } from '../lists/domain-table';
import { CrawlStore } from '../store/crawl-store';
import { CrawlTallies } from '../store/crawl-tallies';
import { OptOutStore } from '../store/opt-out-store';
import type { Database } from '../store/sqlite';
import type { NumberedCard } from '../../shared/cards/cards';
import { CardStore } from '../store/card-store';
import { coverOf, tombstonesIn } from '../store/tombstones';

export type TargetState = 'checked' | Absence;

export async function forEachName(
  folder: string,
  sha256: string,
  visit: (entry: RankedName, position: number) => void,
): Promise<void> {
  await verifyStoredList(folder, sha256);
  let position = 0;
  for await (const lines of storedLines(folder, sha256))
    for (const line of lines) visit(parseStoredLine(line), position++);
}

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

export const excludedByNetwork = ({ totals }: CrawlSummary): Total[] =>
  totals.filter(({ outcome, detail }) => outcome === 'opted-out' && detail === 'network');

/** No address is stored, so nothing says which domains a network's opt-out kept `crawl` from. */
function mayExcludeCardsOf(other: CrawlSummary, crawl: CrawlSummary, db: Database): boolean {
  const { baseline, rows } = new CrawlTallies(db).fates(crawl);
  if (baseline === other.uid)
    return rows.some(({ outcome, detail }) => outcome === 'opted-out' && detail === 'network');
  // The other crawl found its cards outside the networks that it left out itself.
  const { always } = optOutsDuring(db, other);
  return (
    other.origin !== null ||
    [...optOutsDuring(db, crawl).ever.keys()].some((name) => isNetworkName(name) && !always.has(name))
  );
}

/** Gives the way to tell whether a crawl checked one of its targets. No result is stored for one, so it is worked out. Networks' opt-outs are allowed for only on the cards of `other`. */
export function targetStates(
  db: Database,
  crawl: CrawlSummary,
  other: CrawlSummary | null,
): (target: RankedName, position: number) => TargetState {
  const { next, released } = new CrawlStore(db).position(crawl.id);
  const givenBack = new Set(released);
  const unchecked = new CrawlTallies(db).uncheckedPositions(crawl);
  const { origin } = crawl;
  const { always, ever } = optOutsDuring(db, crawl);
  const excluded = other && mayExcludeCardsOf(other, crawl, db) ? excludedByNetwork(crawl) : [];
  const ranges = new Map(
    crawl.ranges.map(({ range, unprocessed }) => [
      range,
      { unprocessed, optedOut: countOf(crawl.totals, { range, outcome: 'opted-out' }) },
    ]),
  );
  return ({ name, rank }, position) => {
    if (position >= next || givenBack.has(position)) return ABSENCE.notReached;
    if (unchecked?.has(position)) return origin?.listsAllUnchecked ? ABSENCE.notChecked : ABSENCE.unprocessed;
    const { unprocessed = 0, optedOut = 0 } = ranges.get(rangeOf(rank)) ?? {};
    // An older crawl file does not say which domains had opted out, or were removed.
    if (
      origin &&
      !origin.listsAllUnchecked &&
      (optedOut > 0 || origin.rangesWithRemovals.includes(rangeOf(rank)))
    )
      return ABSENCE.unknown;
    if (!origin && optedOut > 0 && coveringEntry(name, (entry) => ever.get(entry)))
      return coveringEntry(name, (entry) => always.get(entry)) ? ABSENCE.optedOut : ABSENCE.unknown;
    if (excluded.some(({ range }) => range === rangeOf(rank))) return ABSENCE.unknown;
    return !unchecked && unprocessed > 0 ? ABSENCE.unknown : 'checked';
  };
}

/** For a crawl file: the places of the domains that were unprocessed, opted out or removed. Null if they are not all known. */
export async function uncheckedPlaces(
  db: Database,
  crawl: CrawlSummary,
  folder: string,
): Promise<number[] | null> {
  const isKnown = crawl.origin
    ? crawl.origin.listsAllUnchecked
    : new CrawlTallies(db).uncheckedPositions(crawl);
  if (!isKnown) return null;
  const [stateOf, { cards, wasRemoved }] = [targetStates(db, crawl, null), sideOf(db, crawl)];
  const places: number[] = [];
  await forEachName(folder, crawl.list.selectedSha256, (target, position) => {
    if (
      !cards.has(siteOf(target.name)) &&
      (stateOf(target, position) !== 'checked' || wasRemoved(target.name))
    )
      places.push(position);
  });
  return places;
}

export interface Side {
  crawl: CrawlSummary;
  /** By site. */
  cards: ReadonlyMap<string, NumberedCard>;
  removedCards: number;
  /** Whether a name may have had a card here, which has lost its name. */
  wasRemoved: (name: string) => boolean;
}

export function sideOf(db: Database, crawl: CrawlSummary): Side {
  const held = new CardStore(db).held(crawl.id);
  const removedCards = cardCount(crawl.totals) - held.length;
  const cover = coverOf(tombstonesIn(db));
  return {
    crawl,
    cards: new Map(held.map((card) => [siteOf(card.domain), card])),
    removedCards,
    wasRemoved: (name) => removedCards > 0 && Boolean(cover(name)),
  };
}
