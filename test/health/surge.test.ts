import { expect, test } from 'vitest';
import { Scope } from '../../electron/health/surge';

const WORKING = { isIdle: false, canDoubt: true };

/** Each letter is one domain, a second after the last: `.` passes, and any other fails at the address of that name. */
function play(level, kind, script) {
  const [failures, resumed] = [[], []];
  const scope = new Scope(level, (surge) => resumed.push(surge.kind));
  let now = 0;
  for (const letter of script) {
    const domain = {};
    now = Math.max(now + 1_000, scope.surge?.testAt ?? 0);
    scope.startTest(domain, now);
    if (letter === '.') scope.passed('request', domain, true, now);
    else {
      const failure = {
        kind,
        domain,
        startedAt: now,
        weight: 1,
        retryAfterMs: 0,
        heldBy: new Set(),
        cause: null,
      };
      scope.failed(failure, { part: letter, usual: scope.usualShare(kind), since: scope.endedAt }, now);
      failures.push(failure);
    }
    scope.endTest(domain, now);
    scope.review(now, WORKING);
  }
  const fates = failures.map(({ cause, heldBy }) => cause ?? (heldBy.size > 0 ? 'held' : 'counted'));
  return { scope, now, resumed, fates: [...new Set(fates)].join() };
}

test.each([
  ['address', 429, '....a..........', 'counted', 'a single failure is the site’s own'],
  ['address', 429, '....aaaa', 'held', 'rule 1: several in a row are a surge'],
  ['address', 403, '....a.....a.....a.....', 'counted', 'rule 1: the usual share explains these'],
  ['address', 429, '....aaaaaa...', 'refused', 'rule 3: the failures stop'],
  ['address', 429, '....aaaa.a.a.a', 'counted', 'rule 4: they continue while others are served'],
  ['address', 429, '....aaaa.aaaaaaa........', 'refused', 'rule 4: a second outage is not that'],
  ['network', 429, '....abab...', 'refused', 'a network’s surge spans several addresses'],
  ['network', 429, `....aaaa${'.'.repeat(200)}`, 'counted', 'one address is not a network'],
  ['everything', 'no-response', '....abcdefgh...', 'local', 'a surge of everything spans many networks'],
  [
    'everything',
    'no-response',
    `....abcd${'.'.repeat(20)}`,
    'counted',
    'a few dead sites are not everything',
  ],
  [
    'everything',
    'no-response',
    `....abababab${'.'.repeat(20)}`,
    'counted',
    'two networks are not everything',
  ],
])('%s, %s, %s: %s (%s)', (level, kind, script, fates) => {
  expect(play(level, kind, script).fates).toBe(fates);
});

test('the pauses between failed tests double, up to three minutes', () => {
  const pauses = [0, 1, 2, 3, 6, 7, 9].map((tests) => {
    const { scope, now } = play('address', 429, `....aaaa${'a'.repeat(tests)}`);
    return (scope.surge.testAt - now) / 1_000;
  });
  expect(pauses).toEqual([2, 4, 8, 16, 128, 180, 180]);
});

test.each([
  ['there is other work', 600, true, true],
  ['15 minutes have passed', 901, true, false],
  ['there is no other work', 1, false, false],
])('an address that has never served us: %s', (_when, seconds, canDoubt, isStopped) => {
  const { scope, now, resumed } = play('address', 429, 'aaaa');
  scope.review(now + 1_000 * seconds, { isIdle: false, canDoubt });
  expect([scope.surge !== null, resumed]).toEqual([isStopped, []]);
});

test.each([
  ['....aaaaaa.....', 3, 'refused'],
  ['....aaaaaa.....', 2, null],
  ['...............', 3, null],
])('after %s, the last %i connections of a list are lost, and their cause is %s', (script, count, cause) => {
  const { scope, now } = play('address', 429, script);
  const lost = Array.from({ length: count }, () => ({
    kind: 'lost-connection',
    startedAt: now + 1_000,
    weight: 1,
    heldBy: new Set(),
    cause: null,
  }));
  for (const failure of lost) scope.failed(failure, { part: 'a', usual: 0.1, since: 0 }, now + 6_000);
  scope.review(now + 6_000, { isIdle: true, canDoubt: false });
  expect(lost.map((failure) => [failure.cause, failure.heldBy.size])).toEqual(lost.map(() => [cause, 0]));
});
