/**
 * Numbers from 0 up to 1 that a seed determines (sfc32). A published sample is drawn again from its
 * seed, so the sequence must never change.
 */
export function seededRandom(seed: number): () => number {
  let [a, b, c, counter] = [0x243f6a88, seed >>> 0, 0x85a308d3, 1];
  function next(): number {
    const result = (a + b + counter++) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + result) | 0;
    return (result >>> 0) / 2 ** 32;
  }
  // Neighbouring seeds need a few rounds to part ways.
  for (let round = 0; round < 15; round++) next();
  return next;
}
