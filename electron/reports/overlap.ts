import { sum } from '../../shared/basics/collections';
import { rangeOf } from '../../shared/census/ranges';
import { ABSENCE, type Absence, type SharedAdoption } from '../../shared/reports/comparison';
import { siteOf } from '../base/public-suffix';
import { DomainTable, type RankedName, USUAL_NAME_BYTES } from '../lists/domain-table';
import type { Database } from '../store/sqlite';
import { excludedByNetwork, forEachName, targetStates, type Side } from './coverage';
import { changeIn, shareIn } from './estimates';

export interface Overlap {
  /** For each site that has a card in only one crawl, why the other has none. A domain that it did not list is left out. */
  absences: Map<string, Absence>;
  shared: SharedAdoption;
}

/** Finds the domains that both crawls checked, from their lists. */
export async function overlapOf(a: Side, b: Side, db: Database, folder: string): Promise<Overlap> {
  const absences = new Map<string, Absence>();
  const removed = new Set<string>();
  let isExact = [a, b].every(
    ({ removedCards, crawl }) => removedCards === 0 && excludedByNetwork(crawl).length === 0,
  );

  async function forEachChecked(side: Side, other: Side, visit: (target: RankedName) => void): Promise<void> {
    const { list } = side.crawl;
    const lacksCard = (name: string): boolean => other.cards.has(name) && !side.cards.has(name);
    if (list.sample)
      await forEachName(folder, list.populationSha256, ({ name }) => {
        if (lacksCard(siteOf(name))) absences.set(siteOf(name), ABSENCE.notSampled);
      });
    const stateOf = targetStates(db, side.crawl, other.crawl);
    await forEachName(folder, list.selectedSha256, (target, position) => {
      const site = siteOf(target.name);
      const state = side.cards.has(site) ? 'checked' : stateOf(target, position);
      if (state === ABSENCE.unknown) isExact = false;
      if (state === 'checked' || state === ABSENCE.unknown) visit({ name: site, rank: target.rank });
      if (!lacksCard(site)) return;
      const wasRemoved = side.wasRemoved(target.name);
      if (wasRemoved) removed.add(site);
      absences.set(site, state !== 'checked' ? state : wasRemoved ? ABSENCE.unknown : ABSENCE.checked);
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
