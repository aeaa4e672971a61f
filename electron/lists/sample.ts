import type { RangeSize, SampleDesign } from '../../shared/lists';
import { seededRandom } from '../../shared/random';
import type { Range } from '../../shared/ranges';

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
