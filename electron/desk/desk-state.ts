import { groupBy } from '../../shared/basics/collections';
import { sha256Of } from '../base/hashes';
import type { Lifts, StampedOptOut } from '../store/opt-out-store';
import type { Machine } from '../store/team-store';
import type { Tombstone } from '../store/tombstones';

export type SharedRemoval = Omit<Tombstone, 'at'>;

/** All that the machines of a team share. */
export interface DeskState {
  optOuts: StampedOptOut[];
  lifts: Lifts;
  removals: SharedRemoval[];
  machines: Machine[];
}

const compare = (a: string, b: string): number => Number(a > b) - Number(a < b);

/** The versions of each thing, in the order of their keys. */
function versionsOf<Item>(items: readonly Item[], keyOf: (item: Item) => string): Item[][] {
  return [...groupBy(items, keyOf)].sort(([a], [b]) => compare(a, b)).map(([, versions]) => versions);
}

function latest<Item>(versions: readonly Item[], stampOf: (item: Item) => string): Item {
  return versions.reduce((best, item) => (stampOf(item) > stampOf(best) ? item : best));
}

/** The latest words stand, and the wider scope: an entry for two hosts must not undo one for a whole suffix. */
function mergeEntry(versions: readonly StampedOptOut[], liftedThrough = ''): StampedOptOut[] {
  const entry = latest(versions, ({ setAt, setBy }) => setAt + setBy);
  const widenedAt = latest(versions, ({ subtreeAt }) => subtreeAt ?? '').subtreeAt;
  const subtreeAt = widenedAt && widenedAt > liftedThrough ? widenedAt : null;
  return entry.setAt > liftedThrough ? [{ ...entry, scope: subtreeAt ? 'subtree' : 'hosts', subtreeAt }] : [];
}

/** Each part takes a maximum, so neither the order of merging nor a repeat can matter. */
export function mergeDesks(one: DeskState, other: DeskState): DeskState {
  const lifts = Object.fromEntries(
    versionsOf([...Object.entries(one.lifts), ...Object.entries(other.lifts)], ([hash]) => hash).map(
      (versions) => latest(versions, ([, through]) => through),
    ),
  );
  return {
    optOuts: versionsOf([...one.optOuts, ...other.optOuts], ({ name }) => name).flatMap((versions) =>
      mergeEntry(versions, lifts[sha256Of(versions[0]?.name ?? '')]),
    ),
    lifts,
    removals: versionsOf([...one.removals, ...other.removals], ({ uid }) => uid).map((versions) =>
      latest(versions, ({ madeAt }) => madeAt),
    ),
    machines: versionsOf([...one.machines, ...other.machines], ({ uid }) => uid).map((versions) =>
      latest(versions, ({ exportedAt }) => exportedAt),
    ),
  };
}
