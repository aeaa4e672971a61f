import { sum } from '../../shared/basics/collections';
import type { NumberedCard } from '../../shared/cards/cards';
import { rangeOf } from '../../shared/census/ranges';
import type { CrawlSummary } from '../../shared/crawls/crawls';
import { ABSENCE, type Absence, type SharedAdoption } from '../../shared/reports/comparison';
import { DomainTable, type RankedName } from '../lists/domain-table';
import type { Database } from '../store/sqlite';
import { coverOf, tombstonesIn } from '../store/tombstones';
import { excludedByNetwork, forEachName, targetStates } from './coverage';
import { changeIn, shareIn } from './estimates';

export interface Side {
  crawl: CrawlSummary;
  /** By domain. */
  cards: ReadonlyMap<string, NumberedCard>;
  hasRemovedCards: boolean;
}

export interface Overlap {
  /** For each domain that has a card in only one crawl, why the other has none. A domain that it did not list is left out. */
  absences: Map<string, Absence>;
  shared: SharedAdoption;
}

const USUAL_NAME_BYTES = 16;

/** Finds the domains that both crawls checked, from their lists. */
export async function overlapOf(a: Side, b: Side, db: Database, folder: string): Promise<Overlap> {
  const absences = new Map<string, Absence>();
  const cover = coverOf(tombstonesIn(db));
  const removed = new Set<string>();
  let isExact = [a, b].every(
    ({ hasRemovedCards, crawl }) => !hasRemovedCards && excludedByNetwork(crawl).length === 0,
  );

  async function forEachChecked(side: Side, other: Side, visit: (target: RankedName) => void): Promise<void> {
    const { list } = side.crawl;
    const lacksCard = (name: string): boolean => other.cards.has(name) && !side.cards.has(name);
    if (list.sample)
      await forEachName(folder, list.populationSha256, ({ name }) => {
        if (lacksCard(name)) absences.set(name, ABSENCE.notSampled);
      });
    const stateOf = targetStates(db, side.crawl, other.crawl);
    await forEachName(folder, list.selectedSha256, (target, position) => {
      const state = side.cards.has(target.name) ? 'checked' : stateOf(target, position);
      if (state === ABSENCE.unknown) isExact = false;
      if (state === 'checked' || state === ABSENCE.unknown) visit(target);
      if (!lacksCard(target.name)) return;
      // It may have had a card, which has lost its name.
      const wasRemoved = side.hasRemovedCards && cover(target.name);
      if (wasRemoved) removed.add(target.name);
      absences.set(target.name, state !== 'checked' ? state : wasRemoved ? ABSENCE.unknown : ABSENCE.checked);
    });
  }

  // A sample goes second, since its own ranges give the weights.
  const [first, second] = a.crawl.list.sample && !b.crawl.list.sample ? [b, a] : [a, b];
  const names = new DomainTable(first.crawl.listed, USUAL_NAME_BYTES * first.crawl.listed);
  await forEachChecked(first, second, ({ name, rank }) => names.add(name, rank));
  const strata = second.crawl.ranges.map(({ range, population }) => ({
    range,
    population,
    checked: 0,
    a: 0,
    b: 0,
    gained: 0,
    lost: 0,
  }));
  await forEachChecked(second, first, ({ name, rank }) => {
    const stratum = strata.find(({ range }) => range === rangeOf(rank));
    // A domain that may not have been checked stays in. Leaving out only those with a card would bias the change.
    if (!stratum || !names.has(name) || removed.has(name)) return;
    stratum.checked++;
    const [inA, inB] = [a.cards.has(name), b.cards.has(name)];
    stratum.a += Number(inA);
    stratum.b += Number(inB);
    if (inA !== inB) stratum[inB ? 'gained' : 'lost']++;
  });

  const isSample = second.crawl.list.sample !== null;
  const total = (key: 'checked' | 'a' | 'b'): number => sum(strata, (stratum) => stratum[key]);
  const adoptionIn = (key: 'a' | 'b'): SharedAdoption['a'] => ({
    cards: total(key),
    ...shareIn(
      strata.map((stratum) => ({ ...stratum, hits: stratum[key] })),
      isSample,
    ),
  });
  return {
    absences,
    shared: {
      domains: total('checked'),
      a: adoptionIn('a'),
      b: adoptionIn('b'),
      change: changeIn(strata, isSample),
      isExact,
    },
  };
}
