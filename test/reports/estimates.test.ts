import { expect, test } from 'vitest';
import { estimateTotal } from '../../electron/reports/estimates';
import { seededRandom } from '../../shared/random';

const POPULATIONS = [1_000, 9_000, 90_000, 900_000];

test.each([
  { name: 'cards as rare as on the real web', hits: [12, 30, 70, 160], perRange: 1_000 },
  { name: 'cards only in the heaviest range', hits: [0, 0, 0, 2_500], perRange: 1_000 },
  { name: 'a small sample', hits: [50, 200, 900, 4_000], perRange: 100 },
  { name: 'a common outcome', hits: [500, 4_000, 50_000, 400_000], perRange: 300 },
])('the 95% interval covers the truth for $name, and the estimate is unbiased', ({ hits, perRange }) => {
  const random = seededRandom(95);
  const truth = hits.reduce((a, b) => a + b);
  const trials = Array.from({ length: 1_500 }, () =>
    estimateTotal(
      POPULATIONS.map((population, range) => {
        let found = 0;
        for (let drawn = 0; drawn < perRange; drawn++)
          if (random() * (population - drawn) < hits[range] - found) found++;
        return { population, checked: perRange, hits: found };
      }),
    ),
  );
  expect(
    trials.filter(({ low, high }) => low <= truth && truth <= high).length / trials.length,
  ).toBeGreaterThanOrEqual(0.95);
  expect(trials.reduce((total, { estimate }) => total + estimate, 0) / trials.length / truth).toBeCloseTo(
    1,
    1,
  );
});

test('one range gives the exact Poisson interval, and a whole range no interval at all', () => {
  // For a count of 3, the exact limits are 0.619 and 8.767.
  expect(estimateTotal([{ population: 1e6, checked: 1_000, hits: 3 }])).toEqual({
    estimate: 3_000,
    low: 618,
    high: 8_768,
  });
  expect(estimateTotal([{ population: 50, checked: 50, hits: 3 }])).toEqual({ estimate: 3, low: 3, high: 3 });
});
