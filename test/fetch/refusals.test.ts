import { expect, test } from 'vitest';
import { refusalIn } from '../../electron/fetch/surge-reporter';
import { signsIn } from '../../electron/net/http/http-exchange';

const NOON = 'Wed, 01 Jul 2026 12:00:00 GMT';
const LATER = 'Wed, 01 Jul 2026 12:02:00 GMT';

test.each([
  [429, {}, 0],
  [503, { 'Retry-After': ' 30 ' }, 30_000],
  [429, { 'Retry-After': LATER }, 60_000],
  [429, { 'Retry-After': LATER, Date: NOON }, 120_000],
  [429, { 'Retry-After': 'soon' }, 0],
  [503, { 'Retry-After': '3600' }, 120_000],
  [503, { 'CF-Mitigated': 'challenge', 'Retry-After': '30' }, 0],
  [403, {}, 0],
  [404, { 'Retry-After': '30' }, undefined],
])('status %i with %j asks for a wait of %s ms', (status, headers, expected) => {
  const response = { status, headers: Object.entries(headers), body: null };
  expect(refusalIn(response, signsIn(response), Date.parse(NOON) + 60_000)?.retryAfterMs).toBe(expected);
});
