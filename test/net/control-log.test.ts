import { expect, test } from 'vitest';
import { ControlLog } from '../../electron/net/control-log';

const MS = { '.': 50, s: 900 };

/** One control every 250 ms from time 0: `.` good, `s` slow, `x` lost, `?` still open. */
function logOf(results) {
  const log = new ControlLog();
  for (const [index, result] of [...results].entries()) {
    const control = log.sent(250 * index);
    if (result === 'x') log.lost(control);
    else if (result !== '?') log.passed(control, { leastMs: MS[result], mostMs: MS[result] });
  }
  return log;
}

const CERTIFICATE = { isTimeout: false, mayBeLoss: false };
const REFUSAL = { isTimeout: false, mayBeLoss: true };
const TIMEOUT = { isTimeout: true, mayBeLoss: false };

// The failure lasts from just after the second control to just after the fourth.
test.for([
  ['....', CERTIFICATE, null],
  ['.....', CERTIFICATE, 'sound'],
  ['..?..', CERTIFICATE, null],
  ['.....', REFUSAL, null],
  ['..............', REFUSAL, 'sound'],
  ['........x.', REFUSAL, 'lossy'],
  ['....xx', REFUSAL, null],
  ['....xxx', REFUSAL, 'faulty'],
  ['.xxx.', CERTIFICATE, 'faulty'],
  ['.x...', CERTIFICATE, 'lossy'],
  ['x....', CERTIFICATE, 'sound'],
  ['.sss.', TIMEOUT, 'faulty'],
  ['..s..', TIMEOUT, 'sound'],
  ['.sss.', CERTIFICATE, 'sound'],
])('controls %s testify on %j: %s', ([results, kind, expected]) => {
  expect(logOf(results).testimonyOn({ since: 260, until: 760, isRedial: false, ...kind })).toBe(expected);
});

test.for([
  ['x', true, false],
  ['.xx', false, false],
  ['.xxx??', true, false],
  ['.xxx??.', false, false],
  ['.sxs', false, true],
  ['.sss.', false, false],
])('controls %s: blocked %s, congested %s', ([results, isBlocked, isCongested]) => {
  const log = logOf(results);
  expect([log.isBlocked(), log.isCongested(-1)]).toEqual([isBlocked, isCongested]);
});

test('the usual time follows neither a spell of congestion nor a late reading, but does follow a slower path', () => {
  const log = new ControlLog();
  const pass = (at, leastMs, mostMs = leastMs) => log.passed(log.sent(at), { leastMs, mostMs });
  pass(0, 400);
  pass(1_000, 20, 650);
  pass(299_000, 420);
  pass(301_000, 1_500);
  expect(log.usualMs).toBe(400);
  pass(602_000, 1_600);
  expect(log.usualMs).toBe(1_500);
});
