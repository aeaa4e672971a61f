import { expect, test } from 'vitest';
import { cdnSignsIn } from '../../shared/census/cdns';
import { LoadMeter } from '../../electron/fetch/load-meter';

test.each([
  [{ Server: 'nginx' }, null, false],
  [{ 'CF-RAY': '1-AMS' }, 'cloudflare', false],
  [{ 'X-Served-By': 'web-3' }, null, false],
  [{ 'X-Served-By': 'cache-ams1' }, 'fastly', false],
  [{ 'cf-ray': '1', 'x-vercel-id': '2' }, 'cloudflare', false],
  [{ 'cf-mitigated': 'challenge' }, 'cloudflare', true],
  [{ 'cf-ray': '1', 'x-vercel-mitigated': 'Challenge' }, 'vercel', true],
  [{ 'x-vercel-mitigated': 'deny' }, 'vercel', false],
  [{ 'x-amzn-waf-action': 'challenge' }, null, true],
  [{ 'x-amzn-waf-action': 'captcha', 'x-amz-cf-id': '1' }, 'cloudfront', true],
])('%j shows the CDN %s, and a challenge: %s', (headers, cdn, isChallenge) => {
  expect(cdnSignsIn(Object.entries(headers))).toMatchObject({ cdn, isChallenge });
});

test('the peak rate is that of one address within any one second', () => {
  const meter = new LoadMeter();
  for (const [address, at] of [
    ['a', 0],
    ['b', 900],
    ['a', 950],
    ['a', 1_000],
    ['b', 1_100],
    ['a', 1_900],
    ['a', 3_000],
  ])
    meter.requested(address, at);
  expect(meter.totals).toMatchObject({ requests: 7, peakAddressRate: 3 });
});
