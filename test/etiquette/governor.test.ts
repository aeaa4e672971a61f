import fc from 'fast-check';
import { expect, test } from 'vitest';
import { NO_RULES } from '../../electron/census/robots';
import { parseAgentsTxt } from '../../electron/etiquette/agents-txt';
import { summariseBody } from '../../electron/etiquette/audit/body-summary';
import { Governor } from '../../electron/etiquette/governor';
import { VisitLedger } from '../../electron/etiquette/visit-ledger';

const url = new URL('https://a.demo/page');
const proposal = {
  method: 'GET',
  url,
  isPolicyFile: false,
  isOptedOut: false,
  isConfirmed: false,
  bodySummary: '',
  expected: 0,
};

function setUp(agentsTxt = '') {
  const clock = { at: 0, now: () => clock.at, wall: () => clock.at };
  const governor = new Governor(clock);
  const newTask = () => {
    const visit = new VisitLedger(new Set(['read']));
    visit.account(url.origin).policy = {
      robots: NO_RULES,
      agents: parseAgentsTxt(Buffer.from(agentsTxt), 'acme-helper'),
    };
    return visit;
  };
  /** Waits as told, sends, and returns how long that took. */
  const send = (visit, status = 200, retryAfter?) => {
    const from = clock.at;
    let decision;
    while ((decision = governor.decide(visit, proposal)).kind === 'wait') clock.at += decision.ms;
    if (decision.kind !== 'send') return decision;
    governor.written(url.origin);
    governor.answered(visit, proposal, status, retryAfter);
    governor.ended(url.origin);
    return clock.at - from;
  };
  return { clock, governor, newTask, send };
}

test('property: no interleaving of visits exceeds a ceiling, or sends during a backoff', () => {
  const step = fc.record({
    visit: fc.nat(2),
    ms: fc.constantFrom(0, 10, 400, 1_000),
    act: fc.constantFrom('propose', 'propose', 'write', 'write', 'answer'),
    status: fc.constantFrom(200, 200, 200, 200, 200, 200, 503),
  });
  let total = 0;
  fc.assert(
    fc.property(fc.array(step, { minLength: 900, maxLength: 1_500 }), (steps) => {
      const { clock, governor, newTask } = setUp();
      const visits = [newTask(), newTask(), newTask()];
      const [cleared, inFlight, writes] = [[], [], []];
      let quietUntil = 0;
      for (const { visit, ms, act, status } of steps) {
        clock.at += ms;
        if (act === 'propose' && governor.decide(visits[visit], proposal).kind === 'send') {
          cleared.push(visits[visit]);
          if (clock.at < quietUntil || cleared.length + inFlight.length > 3) return false;
        } else if (act === 'write' && cleared.length > 0) {
          governor.written(url.origin);
          inFlight.push(cleared.shift());
          writes.push(clock.at);
        } else if (act === 'answer' && inFlight.length > 0) {
          governor.answered(inFlight.shift(), proposal, status);
          governor.ended(url.origin);
          if (status === 503) quietUntil = clock.at + 2_000;
        }
      }
      total += writes.length;
      const isSpaced = writes.every(
        (at, index) =>
          at - (writes[index - 1] ?? -Infinity) >= 1_000 && at - (writes[index - 60] ?? -Infinity) >= 60_000,
      );
      return isSpaced && visits.every((each) => each.account(url.origin).sent <= 150);
    }),
    { numRuns: 40 },
  );
  expect(total).toBeGreaterThan(2_000);
});

test('backs off 2, 4, 8, 16 s and on to 60, across visits, and three in a row halt a visit', () => {
  const { newTask, send } = setUp();
  expect(Array.from({ length: 8 }, () => send(newTask(), 503) / 1000)).toEqual([0, 2, 4, 8, 16, 32, 60, 60]);
  const visit = newTask();
  for (const status of [429, 500, 502]) send(visit, status);
  expect(send(visit)).toEqual({ kind: 'refuse', reason: expect.stringContaining('3 requests in a row') });
});

test.each([
  ['90', 90_000],
  [new Date(30_000).toUTCString(), 30_000],
  ['soon', 2_000],
])('Retry-After: %s', (header, ms) => {
  const { newTask, send } = setUp();
  send(newTask(), 429, header);
  expect(send(newTask())).toBe(ms);
});

test('asks for consent past 150 requests, with the expected count', () => {
  const { governor, newTask, send } = setUp();
  const visit = newTask();
  for (let count = 0; count < 150; count++) send(visit);
  expect(governor.decide(visit, { ...proposal, expected: 400 })).toEqual({
    kind: 'ask',
    question: { kind: 'budget', origin: url.origin, sent: 150, expected: 400 },
  });
});

test('obeys all six directives of agents.txt, and an agreed rate within the ceiling', () => {
  const file =
    'User-agent: *\nMax-RPS: 9\n\nUser-agent: Acme-Helper\nMax-RPS: 0.25\nMax-Session-Requests: 3\nAuth-Endpoint: https://a.demo/auth\nFeedback: bots@a.demo\nDisallow-Action: /pa';
  const { governor, newTask, send } = setUp(file);
  const visit = newTask();
  expect(governor.decide(visit, { ...proposal, method: 'POST', isConfirmed: true }).reason).toBe(
    'agents.txt disallows this action.',
  );
  expect([send(visit), send(visit)]).toEqual([0, 4_000]);
  visit.account(url.origin).agreedPerSecond = 5;
  expect([send(visit), send(visit).reason]).toEqual([1_000, 'agents.txt allows 3 requests in a session.']);
  expect(governor.budgets(visit)).toMatchObject([
    { limit: 3, authEndpoint: 'https://a.demo/auth', feedback: 'bots@a.demo' },
  ]);
  expect(
    parseAgentsTxt(Buffer.from('Agent: x\n  Auth-Endpoint: https://a.demo/auth'), 'acme-helper').authEndpoint,
  ).toBeNull();
});

test.each([
  [
    'user=a&Password=hunter2&n=4111+1111+1111+1111',
    'application/x-www-form-urlencoded',
    'user=a\nPassword=••••\nn=••••',
  ],
  ['{"a":{"apiKey":"hunter2"},"b":1}', 'text/plain', '{"a":{"apiKey":"••••"},"b":1}'],
  [
    '--x\r\nContent-Disposition: form-data; name="token"\r\n\r\nhunter2\r\n--x--',
    'multipart/form-data; boundary=x',
    'token=••••',
  ],
  ['hunter2', 'text/plain', '7 B of text/plain'],
])('masks the secrets in body %#', (body, type, summary) => {
  expect(summariseBody(Buffer.from(body), type)).toBe(summary);
});
