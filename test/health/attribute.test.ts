import { describe, expect, test } from 'vitest';
import { attribute } from '../../electron/health/attribute';
import { logOf, lookedUp, reached, requested, times, unreached } from '../support/observations';

const [DNS_CHECK, HTTPS_CHECK] = [{ series: 'dnsChecks' }, { series: 'httpsChecks' }];
const WITH_CHECKS = { hasPolicySite: true };

/** The verdict at `now` on `failed`. */
function verdictOn(failed, others, now, { state, ...suspect }) {
  const log = logOf([failed, ...others], now, state);
  const tries = suspect.stage === 'dns' ? 1 : [failed.entry];
  return attribute({ attempt: failed.entry, since: failed.at, tries, ...suspect }, log, now);
}

describe('a refused connection at 1 s', () => {
  const run = (count, options) => times(count, (index) => unreached(1_001 + index, options));
  test.each([
    ['another site was reached after it', [reached(1_200)], 1_400, {}, 'site'],
    ['another site was reached only before it', [reached(900)], 1_200, {}, 'wait'],
    ['no other site is being tried', [reached(900)], 2_000, WITH_CHECKS, 'wait-for-https-check'],
    ['then the connectivity check passed', [reached(2_000, HTTPS_CHECK)], 2_200, WITH_CHECKS, 'site'],
    ['then the connectivity check failed', [unreached(2_000, HTTPS_CHECK)], 2_200, WITH_CHECKS, 'local'],
    [
      'the policy site is known to be down',
      [unreached(0, HTTPS_CHECK), reached(10)],
      2_000,
      WITH_CHECKS,
      'wait-for-dns-check',
    ],
    [
      'there is no policy site, and the DNS check passed',
      [lookedUp(2_000, 'no-address', DNS_CHECK)],
      2_100,
      {},
      'site',
    ],
    [
      'there is no policy site, and the DNS check failed',
      [lookedUp(2_000, 'unanswered', DNS_CHECK)],
      2_100,
      {},
      'local',
    ],
    ['the machine slept', [reached(1_200)], 1_400, { brokeAt: 1_050 }, 'local'],
    [
      'many addresses failed, and the check passed',
      [...run(12), reached(2_000, HTTPS_CHECK)],
      3_500,
      WITH_CHECKS,
      'try-again',
    ],
    [
      'its neighbours failed, and then a site was reached',
      [...run(4), reached(1_500)],
      1_700,
      {},
      'try-again',
    ],
    ['the network has lately lost connections', [reached(1_200)], 1_400, { losingAt: 0 }, 'try-again'],
    [
      'only a site on IPv6 was reached after it',
      [reached(0), reached(1_200, { address: '2600::1' })],
      2_000,
      WITH_CHECKS,
      'wait-for-https-check',
    ],
  ])('%s', (_name, others, now, state, expected) => {
    expect(verdictOn(unreached(1_000), others, now, { stage: 'connect', state })).toBe(expected);
  });
});

test.each([
  ['Linux', 0, 'try-again'],
  ['Windows', 2_500, 'site'],
])('a refusal that takes two seconds on %s', (_system, refusalMs, expected) => {
  const refused = unreached(1_000, { ms: 2_100 });
  expect(verdictOn(refused, [reached(3_200)], 4_500, { stage: 'connect', state: { refusalMs } })).toBe(
    expected,
  );
});

describe('a connection to an IPv6 address', () => {
  const [address, other] = ['2600::1', '2600::2'];
  const silent = { address, detail: 'connect', ms: 5_000 };
  test.each([
    ['timed out, and only IPv4 is seen to work', silent, [reached(0), reached(1_500)], 'no-ipv6'],
    ['timed out, and IPv6 works', silent, [reached(0), reached(1_500, { address: other })], 'site'],
    ['had no route', { address, cause: 'no-route', detail: 'unreachable' }, [reached(1_500)], 'no-ipv6'],
    ['met a bad certificate', { address, cause: 'certificate', detail: 'tls' }, [reached(1_500)], 'site'],
  ])('%s', (_name, failure, others, expected) => {
    expect(verdictOn(unreached(1_000, failure), others, 7_000, { stage: 'connect' })).toBe(expected);
  });
});

describe('a lookup that failed five times between 1 s and 2 s', () => {
  const steady = (resultOf, options) =>
    times(60, (index) => lookedUp(50 * index + 1, resultOf(index), options));
  const fromCache = steady((index) => (index % 5 === 0 ? 'public' : 'unanswered'));
  test.each([
    ['other names were answered', steady(() => 'public'), 'site'],
    [
      'other names were answered, but only after lost queries',
      steady(() => 'public', { lost: 1 }),
      'try-again',
    ],
    ['few other names were answered', fromCache, 'wait-for-dns-check'],
    ['then the DNS check failed', [...fromCache, lookedUp(4_000, 'unanswered', DNS_CHECK)], 'local'],
    ['then the DNS check passed', [...fromCache, lookedUp(4_000, 'no-address', DNS_CHECK)], 'try-again'],
    ['it was alone, and the DNS check passed', [lookedUp(2_500, 'no-address', DNS_CHECK)], 'site'],
  ])('%s', (_name, others, expected) => {
    expect(
      verdictOn(lookedUp(1_000, 'unanswered', { ms: 1_000 }), others, 4_500, { stage: 'dns', queries: 5 }),
    ).toBe(expected);
  });
});

describe('a name with only a non-public address', () => {
  const check = (result) => lookedUp(0, result, DNS_CHECK);
  test.each([
    ['others have public ones', [check('no-address'), lookedUp(1_100, 'public')], 'site'],
    [
      'many others have none either',
      [check('no-address'), ...times(12, (index) => lookedUp(1_001 + index, 'non-public'))],
      'wait-for-dns-check',
    ],
    ['a random name has one too, and no name a public one', [check('non-public')], 'local'],
  ])('%s', (_name, others, expected) => {
    expect(verdictOn(lookedUp(1_000, 'non-public'), others, 4_000, { stage: 'dns', queries: 0 })).toBe(
      expected,
    );
  });
});

test.each([
  ['another site was reached after it', {}, 'site'],
  ['its connection had lost its local address', { isLocal: true }, 'local'],
])('a request that was reset at 1.1 s: %s', (_name, more, expected) => {
  expect(verdictOn(requested(1_000, 'failed'), [reached(1_200)], 3_500, { stage: 'request', ...more })).toBe(
    expected,
  );
});

describe('a request that timed out between 1 s and 6 s', () => {
  const slow = times(8, (index) => reached(2_000 + 200 * index, { ms: 900 }));
  test.each([
    ['while the network worked', [reached(3_000)], 'site'],
    ['while every handshake was slow', slow, 'local'],
    [
      'while a DNS check went unanswered, and nothing else was heard',
      [lookedUp(2_000, 'no-address', { ...DNS_CHECK, ms: 1_700, lost: 2 })],
      'local',
    ],
    [
      'while a DNS check was merely slow',
      [lookedUp(2_000, 'no-address', { ...DNS_CHECK, ms: 1_700 })],
      'site',
    ],
  ])('%s', (_name, others, expected) => {
    const failed = requested(1_000, 'timeout', { ms: 5_000 });
    expect(verdictOn(failed, [reached(0), ...others, reached(6_100)], 7_000, { stage: 'request' })).toBe(
      expected,
    );
  });
});

describe('a request that timed out between 20 s and 25 s, with sites slow since 1 s', () => {
  const sites = times(100, (index) => reached(1_000 + 250 * index, { ms: 700 }));
  const check = (at, ms = 100) => reached(at, { ...HTTPS_CHECK, ms });
  test.each([
    ['one connectivity check was quick, as when a queue has just cleared', [check(5_000)], 'local'],
    [
      'three in a row were quick, so the sites are far away',
      [3_000, 5_000, 7_000].map((at) => check(at)),
      'site',
    ],
    ['a slow one came between those', [check(3_000), check(4_000, 700), check(6_000), check(8_000)], 'local'],
    [
      'most sites between those were quick',
      [check(3_000), ...times(20, (index) => reached(3_500 + index)), check(6_000), check(8_000)],
      'local',
    ],
  ])('%s', (_name, others, expected) => {
    const failed = requested(20_000, 'timeout', { ms: 5_000 });
    const events = [check(0), reached(200), ...sites, ...others];
    expect(verdictOn(failed, events, 27_000, { stage: 'request', state: WITH_CHECKS })).toBe(expected);
  });
});
