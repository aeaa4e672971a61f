import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { NO_RULES } from '../../electron/census/robots';
import { parseAgentsTxt, robotsPerSecond } from '../../electron/etiquette/agents-txt';
import { PaceStore } from '../../electron/store/pace-store';
import { Governor } from '../../electron/etiquette/governor';

const url = new URL('https://a.demo/page');
const proposal = {
  method: 'GET',
  url,
  attempt: '',
  isPolicyFile: false,
  isOptedOut: false,
  isConfirmed: false,
  expected: 0,
};

function setUp(agentsTxt = '', robotsTxt = '') {
  const clock = { at: 0, offMs: 0, now: () => clock.at, wall: () => clock.at + clock.offMs };
  const paces = new PaceStore(':memory:');
  onTestFinished(() => paces.close());
  const newTask = () => {
    const visit = new Governor(paces, clock, []);
    visit.account(url.origin).policy = {
      robots: NO_RULES,
      robotsPerSecond: robotsPerSecond(Buffer.from(robotsTxt), 'acme-helper'),
      agents: parseAgentsTxt(Buffer.from(agentsTxt), 'acme-helper'),
    };
    return visit;
  };
  /** Waits as told, sends, and returns how long that took. */
  const send = (visit, status = 200, retryAfter?) => {
    const from = clock.at;
    let decision;
    while ((decision = visit.decide(proposal)).kind === 'wait') clock.at += decision.ms;
    if (decision.kind !== 'send') return decision;
    visit.written(decision.turn);
    visit.answered(proposal, status, retryAfter);
    visit.ended(decision.turn);
    return clock.at - from;
  };
  return { clock, paces, newTask, send };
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
      const { clock, newTask } = setUp();
      const visits = [newTask(), newTask(), newTask()];
      const [cleared, inFlight, writes] = [[], [], []];
      let quietUntil = 0;
      for (const { visit, ms, act, status } of steps) {
        clock.at += ms;
        const turn = act === 'propose' && visits[visit].decide(proposal).turn;
        if (turn) {
          cleared.push([visits[visit], turn]);
          if (clock.at < quietUntil || cleared.length + inFlight.length > 3) return false;
        } else if (act === 'write' && cleared.length > 0) {
          const [writer, written] = cleared[0];
          writer.written(written);
          inFlight.push(cleared.shift());
          writes.push(clock.at);
        } else if (act === 'answer' && inFlight.length > 0) {
          const [sender, ended] = inFlight.shift();
          sender.answered(proposal, status);
          sender.ended(ended);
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
    { numRuns: 25 },
  );
  expect(total).toBeGreaterThan(1_000);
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
  const { newTask, send } = setUp();
  const visit = newTask();
  for (let count = 0; count < 150; count++) send(visit);
  expect(visit.decide({ ...proposal, expected: 400 })).toEqual({
    kind: 'ask',
    question: { kind: 'budget', origin: url.origin, sent: 150, expected: 400 },
  });
});

test('obeys all six directives of agents.txt, and an agreed rate within the ceiling', () => {
  const file =
    'User-agent: *\nMax-RPS: 9\n\nUser-agent: Acme-Helper\nMax-RPS: 0.25\nMax-Session-Requests: 3\nAuth-Endpoint: https://a.demo/auth\nFeedback: bots@a.demo\nDisallow-Action: /pa';
  const { newTask, send } = setUp(file);
  const visit = newTask();
  expect(visit.decide({ ...proposal, method: 'POST', isConfirmed: true }).reason).toBe(
    'agents.txt disallows this action.',
  );
  expect([send(visit), send(visit)]).toEqual([0, 4_000]);
  visit.account(url.origin).agreedPerSecond = 5;
  expect([send(visit), send(visit).reason]).toEqual([1_000, 'agents.txt allows 3 requests in a session.']);
  expect(visit.budgets()).toMatchObject([
    { limit: 3, authEndpoint: 'https://a.demo/auth', feedback: 'bots@a.demo' },
  ]);
  expect(
    parseAgentsTxt(Buffer.from('Agent: x\n  Auth-Endpoint: https://a.demo/auth'), 'acme-helper').authEndpoint,
  ).toBeNull();
});

test.each([
  ['User-agent: *\nAllow: /\nDisallow: /pa', 'agents.txt disallows it, in line 3: Disallow: /pa'],
  ['User-agent: *\nDisallow: /\nAllow: /page', 0],
  [
    'Spec-Version: 1.0\nAllow: /\nDisallow: /p*\n\nAgent: *',
    'agents.txt disallows it, in line 3: Disallow: /p*',
  ],
  [
    'Disallow: /page\nUser-agent: acme-helper\nMax-RPS: 1',
    'agents.txt disallows it, in line 1: Disallow: /page',
  ],
  ['Max-Session-Requests: 0', 0],
  [
    'User-agent: other\n\n# both\nUser-agent: *\nDisallow: /',
    'agents.txt disallows it, in line 5: Disallow: /',
  ],
  ...['Allow: /', 'Max_Tokens2: 5', 'Welcome, agents!'].map((line) => [
    `User-agent: *\n${line}\n\nUser-agent: other\nMax-Session-Requests: 0\nDisallow: /`,
    0,
  ]),
  ['<!doctype html><pre>\nUser-agent: *\nDisallow: /\n</pre>', 0],
  ['Not found\n<html>\nDisallow: /', 0],
])('agents.txt %j', (file, result) => {
  const { newTask, send } = setUp(file);
  const sent = send(newTask());
  expect(sent.reason ?? sent).toBe(result);
});

test.each([
  ['Crawl-delay: 3', 3_000],
  ['Crawl-delay: 2.5s\nMax-RPS: 0.5', 2_500],
  ['Crawl-delay: 2\nMax-RPS: 0.25', 4_000],
  ...['0', '0.1', '-1', 'soon'].map((delay) => [`Crawl-delay: ${delay}`, 1_000]),
  ['Crawl-delay: 86400', { kind: 'refuse', reason: expect.stringContaining('no requests in the next') }],
])('%j spaces requests', (lines, gap) => {
  const { newTask, send } = setUp(`User-agent: *\n${lines}`);
  const visit = newTask();
  expect([send(visit), send(visit), visit.haltedBecause]).toEqual([0, gap, null]);
});

test.each([
  ['User-agent: *\nCrawl-delay: 5', 5_000],
  ['User-agent: other\nCrawl-delay: 30\nUser-agent: *\nDisallow: /x', 2_000],
])('the slower of the two files sets the rate: robots.txt %j', (robotsTxt, gap) => {
  const { newTask, send } = setUp('User-agent: *\nCrawl-delay: 2', robotsTxt);
  expect([send(newTask()), send(newTask())]).toEqual([0, gap]);
});

test.each([
  ['write', 'refuse'],
  ['/other', 'send'],
  ['*/page$', 'refuse'],
  ['', 'send'],
])('Disallow-Action: %s', (value, kind) => {
  const { newTask } = setUp(`User-agent: *\nDisallow-action: ${value}`);
  expect(newTask().decide({ ...proposal, method: 'POST', isConfirmed: true }).kind).toBe(kind);
});

test("a visit that has not read the site's policy yet keeps to the rate that another has read", () => {
  const { clock, paces, newTask, send } = setUp('User-agent: *\nCrawl-delay: 5');
  send(newTask());
  expect(new Governor(paces, clock, []).decide({ ...proposal, isPolicyFile: true })).toEqual({
    kind: 'wait',
    ms: 5_000,
  });
});

test.each([
  [401, 'send'],
  [404, 'refuse'],
])('a %i is not retried, but other credentials or a login can make a new request', (status, afterLogin) => {
  const { clock, newTask, send } = setUp();
  const visit = newTask();
  send(visit, status);
  visit.answered({ ...proposal, method: 'POST' }, 422);
  expect(send(visit).reason).toContain('never tried again');
  expect(visit.decide({ ...proposal, attempt: 'other' }).kind).toBe('wait');
  visit.answered({ ...proposal, method: 'POST', attempt: 'other' }, 303);
  clock.at += 1_000;
  expect(visit.decide(proposal).kind).toBe(afterLogin);
});

test('a request whose process died holds the others back only for a while', () => {
  const { newTask, send } = setUp();
  newTask().decide(proposal);
  expect(send(newTask())).toBe(35_000);
});

test('a change of the wall clock shortens no wait, and a restart of the machine lengthens none', () => {
  const { clock, newTask, send } = setUp();
  clock.at = 9e6;
  send(newTask());
  clock.offMs = 86_400_000;
  expect(send(newTask(), 429, '200')).toBe(1_000);
  // It is back 150 s later.
  Object.assign(clock, { offMs: clock.wall() + 150_000 - 20, at: 20 });
  expect(send(newTask(), 429, '3600')).toBe(50_000);
  // It sleeps for two hours, in which the steady clock stands still.
  Object.assign(clock, { offMs: clock.offMs + 7_200_000, at: clock.at + 601_000 });
  expect(send(newTask())).toBe(0);
});
