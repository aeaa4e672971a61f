// Written here because the packages that have this one function are 1 MB (jstat) or 200 packages (stdlib).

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
