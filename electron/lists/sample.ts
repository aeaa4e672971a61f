import type { RangeSize, SampleDesign } from '../../shared/crawls/lists';
import { seededRandom } from '../base/random';
import type { Range } from '../../shared/census/ranges';

/**
 * Returns a test to put to each name of a list in turn. It draws exactly `listed` names from each range,
 * every such set being equally likely (selection sampling).
 */
export function sampler(ranges: readonly RangeSize[], { seed }: SampleDesign): (range: Range) => boolean {
  const random = seededRandom(seed);
  const left = new Map(
    ranges.map(({ range, population, listed }) => [range, { unseen: population, wanted: listed }]),
  );
  return (range) => {
    const counts = left.get(range);
    if (!counts || random() * counts.unseen-- >= counts.wanted) return false;
    counts.wanted--;
    return true;
  };
}

/** A sample is checked in random order, so that what a crash or a pause leaves out is a random part. It works in place. */
export function shuffled(indexes: Uint32Array, { seed }: SampleDesign): Uint32Array {
  // Another stream than the draw's, so that a name's place does not depend on its being drawn.
  const random = seededRandom(~seed);
  for (let last = indexes.length - 1; last > 0; last--) {
    const other = Math.floor(random() * (last + 1));
    [indexes[last], indexes[other]] = [indexes[other] ?? 0, indexes[last] ?? 0];
  }
  return indexes;
}
