import { sum } from '../../shared/basics/collections';
import type { Share } from '../../shared/reports/comparison';
import { gammaQuantile } from './gamma';

export interface Stratum {
  population: number;
  checked: number;
  /** Of the checked domains, those that have the property. */
  hits: number;
}

export interface Estimate {
  estimate: number;
  low: number;
  high: number;
}

const TAIL = 0.025;

function boundAt(probability: number, mean: number, variance: number): number {
  return mean === 0 ? 0 : gammaQuantile(probability, mean ** 2 / variance, variance / mean);
}

/**
 * How many domains of the whole list have a property, with a 95% interval. This is Fay and Feuer's gamma
 * interval for a weighted sum of counts. Unlike a normal one, it holds when a range yields few hits or none.
 * Null while a range has no checked domain.
 */
export function estimateTotal(strata: readonly Stratum[]): Estimate | null {
  if (strata.some(({ checked }) => checked === 0)) return null;
  const sampled = strata
    .filter(({ checked, population }) => checked < population)
    .map((stratum) => ({ ...stratum, weight: stratum.population / stratum.checked }));
  const exact = sum(strata, ({ checked, population, hits }) => (checked === population ? hits : 0));
  const mean = sum(sampled, ({ weight, hits }) => weight * hits);
  const variance = sum(sampled, ({ weight, hits }) => weight ** 2 * hits);
  const heaviest = Math.max(0, ...sampled.map(({ weight }) => weight));

  // What was seen is certain, whatever the model says.
  const atLeast = sum(strata, ({ hits }) => hits);
  const atMost = sum(strata, ({ population, checked, hits }) => population - checked + hits);
  return {
    estimate: exact + mean,
    low: Math.max(atLeast, Math.floor(exact + boundAt(TAIL, mean, variance))),
    high: Math.min(atMost, Math.ceil(exact + boundAt(1 - TAIL, mean + heaviest, variance + heaviest ** 2))),
  };
}

export function shareIn(strata: readonly Stratum[], isSample: boolean): Share {
  const [hits, checked, population] = (['hits', 'checked', 'population'] as const).map((key) =>
    sum(strata, (stratum) => stratum[key]),
  ) as [number, number, number];
  if (!isSample) return { share: checked === 0 ? null : hits / checked, interval: null };
  const total = estimateTotal(strata);
  return {
    share: total && total.estimate / population,
    interval: total && [total.low / population, total.high / population],
  };
}

/**
 * The change in a share on the same domains, with a 95% interval. Only the domains that gained or lost the property bear
 * on it. The intervals of those two counts are combined by the MOVER method (Zou and Donner). For a census they are Poisson
 * intervals, and show how large a change chance alone could give.
 */
export function changeIn(
  strata: readonly (Omit<Stratum, 'hits'> & Record<'gained' | 'lost', number>)[],
  isSample: boolean,
): Share {
  const whole = sum(strata, ({ population, checked }) => (isSample ? population : checked));
  const totalOf = (key: 'gained' | 'lost'): Estimate | null => {
    if (isSample) return estimateTotal(strata.map((stratum) => ({ ...stratum, hits: stratum[key] })));
    const count = sum(strata, (stratum) => stratum[key]);
    return {
      estimate: count,
      low: boundAt(TAIL, count, count),
      high: Math.min(whole, boundAt(1 - TAIL, count + 1, count + 1)),
    };
  };
  const [gained, lost] = [totalOf('gained'), totalOf('lost')];
  if (!gained || !lost || whole === 0) return { share: null, interval: null };
  const change = gained.estimate - lost.estimate;
  const below = Math.hypot(gained.estimate - gained.low, lost.high - lost.estimate);
  const above = Math.hypot(gained.high - gained.estimate, lost.estimate - lost.low);
  return {
    share: change / whole,
    interval: [Math.max(-1, (change - below) / whole), Math.min(1, (change + above) / whole)],
  };
}
