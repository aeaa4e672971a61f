import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { changeIn, estimateTotal, gammaQuantile } from '../../electron/reports/estimates';
import { seededRandom } from '../../electron/base/random';
import { prepareList } from '../../electron/lists/prepare-list';
import { parseStoredLine, storedListPath } from '../../electron/lists/stored-list';
import { rangeOf } from '../../shared/census/ranges';
import { scratchFolder } from '../support/world';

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

test.each([
  { name: 'a census', isSample: false, checked: 9_000, rates: [0.002, 0.0005] },
  { name: 'a sample', isSample: true, checked: 500, rates: [0.004, 0.01] },
])('the interval of a change in $name covers the truth', ({ isSample, checked, rates: [gain, loss] }) => {
  const random = seededRandom(24);
  const covers = Array.from({ length: 400 }, () => {
    const strata = [9_000, isSample ? 90_000 : 9_000].map((population) => {
      const draws = Array.from({ length: checked }, random);
      return {
        population,
        checked,
        gained: draws.filter((draw) => draw < gain).length,
        lost: draws.filter((draw) => draw > 1 - loss).length,
      };
    });
    const [low, high] = changeIn(strata, isSample).interval;
    return low <= gain - loss && gain - loss <= high;
  });
  expect(covers.filter(Boolean).length / covers.length).toBeGreaterThanOrEqual(0.95);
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

// A chi-squared variable is a gamma variable with half its degrees of freedom as shape, and scale 2.
test.each([
  [1, 0.000982069, 5.023886],
  [10, 3.246973, 20.483177],
  [100, 74.221927, 129.561197],
  [1_000, 914.257154, 1_089.530913],
])('the gamma quantiles agree with the chi-squared table for %i degrees of freedom', (degrees, low, high) => {
  expect(gammaQuantile(0.025, degrees / 2, 2) / low).toBeCloseTo(1, 6);
  expect(gammaQuantile(0.975, degrees / 2, 2) / high).toBeCloseTo(1, 6);
});

test('with kills at random moments, the intervals still cover the truth', async () => {
  const folder = scratchFolder(onTestFinished);
  const random = seededRandom(14);
  // Cards crowd at the top of each range, which is where a kill would fall on a sample in rank order.
  const hasCard = Array.from({ length: 3_000 }, (_, index) => random() < (index % 1_000 < 150 ? 0.4 : 0.02));
  const source = Buffer.from(
    hasCard
      .map((_, index) => `${[1, 1_001, 10_001][Math.floor(index / 1_000)] + (index % 1_000)},n${index}.com\n`)
      .join(''),
  );
  const truth = hasCard.filter(Boolean).length;
  const runs = 200;
  let covered = 0;
  for (let seed = 0; seed < runs; seed++) {
    const selection = { sample: { perRange: 150, seed } };
    const { provenance, reading } = await prepareList({
      source,
      name: 'list',
      tranco: null,
      selection,
      folder,
    });
    const seeds = readFileSync(storedListPath(folder, provenance.selectedSha256), 'utf8')
      .trim()
      .split('\n')
      .map(parseStoredLine);
    for (let kills = 1 + Math.floor(random() * 3); kills > 0; kills--)
      seeds.splice(Math.floor(random() ** 2 * seeds.length), 100);
    const { low, high } = estimateTotal(
      reading.ranges.map(({ range, population }) => {
        const checked = seeds.filter(({ rank }) => rangeOf(rank) === range);
        return {
          population,
          checked: checked.length,
          hits: checked.filter(({ name }) => hasCard[parseInt(name.slice(1))]).length,
        };
      }),
    );
    covered += Number(low <= truth && truth <= high);
  }
  expect(covered / runs).toBeGreaterThanOrEqual(0.93);
});
