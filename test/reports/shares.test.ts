import { expect, test } from 'vitest';
import { formatShare } from '../../shared/basics/format';

test.each([
  [61, 2_000, '3.1%'],
  [431, 2_000, '21.6%'],
  [7, 100, '7%'],
  [27, 100_000, '0.027%'],
  [11, 2_000, '0.55%'],
  [1, 1_000_000, '0.0001%'],
  [999_999, 1_000_000, '99.9%'],
  [0, 0, '–'],
])('%i of %i is shown as %s', (part, whole, shown) => {
  expect(formatShare(part, whole)).toBe(shown);
});
