import { setImmediate as turn } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Claims } from '../../electron/crawl/claims';
import { Dispatcher } from '../../electron/crawl/dispatcher';
import { AddressPacer } from '../../electron/fetch/address-pacer';
import { Scope } from '../../electron/health/surge';
import { MAX_CLAIMED } from '../../shared/census/method';
import { manualClock } from '../support/clock';
import { numbered } from '../support/world';

const NO_CARD = { outcome: 'http-error', detail: '404' };

/** A dispatcher whose checks go on only when the test says so. */
function openDispatcher(count, starting = 2) {
  const everything = new Scope('everything', () => {});
  const side = {
    everything,
    isResolverStrained: false,
    get isDown() {
      return everything.surge !== null;
    },
    startTest: (domain) => everything.startTest(domain, clock.now()),
  };
  const clock = manualClock();
  const [checks, settled] = [[], []];
  const claims = new Claims();
  const dispatcher = new Dispatcher({
    claims,
    throttle: { starting },
    clock,
    health: side,
    limits: { addresses: new AddressPacer(clock) },
    openSession: (owner) => {
      const session = {
        owner,
        reporter: {},
        hasSent: false,
        callOff: () => !session.hasSent,
        close: () => {},
      };
      return session;
    },
    check: (name, session) =>
      new Promise((resolve, reject) =>
        checks.push({
          name,
          session,
          report: session.owner.onProgress,
          end: (result) => turn((result instanceof Error ? reject : resolve)(result)),
        }),
      ),
    onSettled: ({ target, result }) => settled.push([target.name, result]),
  });
  dispatcher.add(numbered(count).map((name, position) => ({ name, position, rank: position + 1 })));
  return { dispatcher, claims, clock, side, checks, settled };
}

test('domains start in order, as others get a slot or prove slow to resolve', () => {
  const { checks, side } = openDispatcher(9);
  expect(checks).toHaveLength(2);
  checks[0].report('slot');
  checks[0].report('slot');
  checks[1].report('slow-dns');
  expect(checks.map(({ name }) => name)).toEqual(numbered(4));

  side.isResolverStrained = true;
  checks[2].report('slow-dns');
  expect(checks).toHaveLength(4);
});

test('in a surge of everything, one domain at a time starts, from far ahead in the list', async () => {
  const { dispatcher, clock, checks, side } = openDispatcher(9);
  side.everything.stop('no-answer', 0, 0);
  for (const { report } of checks) report('slot');
  expect(checks).toHaveLength(2);
  await clock.advance(2_000);
  dispatcher.add([]);
  dispatcher.add([]);
  expect(checks.slice(2).map(({ name }) => name)).toEqual(['site8.demo']);
  side.everything.endSurge('stopped', 2_000);
  dispatcher.add([]);
  expect(checks).toHaveLength(4);
});

test('results that the store has not taken hold new domains back', async () => {
  const { dispatcher, claims, checks } = openDispatcher(MAX_CLAIMED + 50, Infinity);
  await Promise.all(checks.slice(0, 10).map(({ end }) => end(NO_CARD)));
  claims.changes();
  dispatcher.add([]);
  expect(checks).toHaveLength(MAX_CLAIMED);
  claims.markWritten();
  dispatcher.add([]);
  expect(checks).toHaveLength(MAX_CLAIMED + 10);
});

test('a recall drops what was sent nothing, and lets the rest end', async () => {
  const { dispatcher, checks, settled } = openDispatcher(5);
  checks[0].session.hasSent = true;
  expect(dispatcher.recall()).toBe(4);
  await checks[1].end('interrupted');
  await checks[0].end(NO_CARD);
  expect([settled, checks.length, dispatcher.unfinishedCount]).toEqual([[['site0.demo', NO_CARD]], 2, 0]);
});

test('an interrupted domain is never started again once it was sent something', async () => {
  const { checks, settled } = openDispatcher(1);
  checks[0].session.hasSent = true;
  await checks[0].end('interrupted');
  expect([settled, checks.length]).toEqual([[['site0.demo', 'local']], 1]);
});

test('one that was sent nothing is tried as long as the fault is ours, and four times otherwise', async () => {
  const { checks, side, settled } = openDispatcher(1);
  side.isSlow = true;
  for (let round = 0; round < 10; round++) await checks.at(-1).end('interrupted');
  expect(settled).toEqual([]);
  side.isSlow = false;
  for (let round = 0; round < 4; round++) await checks.at(-1).end('interrupted');
  expect([settled, checks.length]).toEqual([[['site0.demo', 'local']], 14]);
});

test('a check that throws costs its own domain, and blames no site', async () => {
  const bugs = [];
  const logged = vi.spyOn(console, 'error').mockImplementation((_text, error) => bugs.push(error.message));
  onTestFinished(() => logged.mockRestore());
  const { checks, settled } = openDispatcher(3);
  await checks[0].end(new Error('Ours'));
  expect([settled, bugs, checks.length]).toEqual([[['site0.demo', 'local']], ['Ours'], 3]);
});
