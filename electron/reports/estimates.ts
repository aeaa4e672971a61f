import { sum } from '../../shared/basics/collections';
import type { Share } from '../../shared/reports/comparison';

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

export function shareIn<Part extends Omit<Stratum, 'hits'>>(
  parts: readonly Part[],
  hitsIn: (part: Part) => number,
  isSample: boolean,
): Share {
  const [checked, population] = [sum(parts, (part) => part.checked), sum(parts, (part) => part.population)];
  if (!isSample) return { share: checked === 0 ? null : sum(parts, hitsIn) / checked, interval: null };
  const total = estimateTotal(parts.map((part) => ({ ...part, hits: hitsIn(part) })));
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

// The gamma quantile is written here because the packages that have it are 1 MB (jstat) or 200 packages (stdlib).

/** Stirling's series, after shifting the argument to where it is accurate to 12 digits. */
function logGamma(x: number): number {
  if (x < 20) return logGamma(x + 1) - Math.log(x);
  const correction = 1 / (12 * x) - 1 / (360 * x ** 3) + 1 / (1260 * x ** 5);
  return (x - 0.5) * Math.log(x) - x + Math.log(2 * Math.PI) / 2 + correction;
}

/** The distribution function of a gamma variable with scale 1, from its power series. */
function gammaCdf(shape: number, x: number): number {
  let total = 1;
  for (let n = 1, term = 1; term > total * Number.EPSILON; n++) total += term *= x / (shape + n);
  return total * Math.exp(shape * Math.log(x) - x - logGamma(shape + 1));
}

/** By bisection, for a probability that is no further out than 0.001 or 0.999. */
export function gammaQuantile(probability: number, shape: number, scale: number): number {
  let [low, high] = [0, shape + 10 * Math.sqrt(shape) + 10];
  for (let step = 0; step < 60; step++) {
    const middle = (low + high) / 2;
    if (gammaCdf(shape, middle) < probability) low = middle;
    else high = middle;
  }
  return low * scale;
}
