import { expect, test } from 'vitest';
import { NetworkWatch } from '../../electron/net/network-watch';
import { manualClock } from '../support/clock';

const ROUND_TRIP_MS = 20;

/** A watch whose resolver gives `resolver.reply` to each canary, or nothing while that is null. */
async function openWatch(reply = { kind: 'no-such-name' }) {
  const clock = manualClock();
  const awake = { lastBreakAt: -Infinity };
  const resolver = { reply, asked: 0, rereads: 0 };
  const dns = {
    query: (_name, _family, _attempt, onReply) => {
      const { reply } = resolver;
      resolver.asked++;
      if (reply) clock.after(ROUND_TRIP_MS, () => onReply(reply));
    },
    readServers: () => resolver.rereads++,
    describeSilence: () => 'No answer.',
  };
  const watch = new NetworkWatch(dns, clock, awake);
  await clock.advance(100);
  const verdictOn = async (since, waitMs) => {
    const verdict = Promise.race([watch.vouchesFor(since, 'resolver'), clock.sleep(waitMs)]);
    await clock.advance(waitMs);
    return verdict;
  };
  return { clock, awake, resolver, watch, verdictOn };
}

test('silence moves the watch through its states, and one answer brings it back', async () => {
  const { clock, resolver, watch } = await openWatch();
  resolver.reply = null;
  const seen = new Map();
  for (let tick = 0; tick < 70; tick++) {
    seen.set(watch.state.name, watch.hold()?.hold);
    await clock.advance(100);
  }
  expect([...seen]).toEqual([
    ['live', undefined],
    ['quiet', undefined],
    ['doubtful', undefined],
    ['offline', 'offline'],
    ['lost', 'offline'],
  ]);
  expect(resolver.rereads).toBeGreaterThan(0);

  resolver.reply = { kind: 'no-such-name' };
  await clock.advance(600);
  expect([watch.state.isDoubtful, watch.hold()]).toEqual([false, null]);
});

test('work that is answered needs no canaries', async () => {
  const { clock, resolver, watch } = await openWatch();
  for (let tick = 0; tick < 100; tick++) {
    watch.resolverAnswered(0);
    await clock.advance(100);
  }
  expect(resolver.asked).toBe(1);
});

test("a failure is the site's only once a later canary is answered", async () => {
  const { clock, resolver, verdictOn } = await openWatch();
  expect(await verdictOn(clock.now(), 1_000)).toBe(true);
  resolver.reply = null;
  expect(await verdictOn(clock.now(), 2_000)).toBeUndefined();
  expect(await verdictOn(clock.now(), 7_000)).toBe(false);
});

test('a failure that spans an outage is ours, though the resolver is back', async () => {
  const { clock, resolver, verdictOn } = await openWatch();
  const before = clock.now();
  resolver.reply = null;
  await clock.advance(2_500);
  resolver.reply = { kind: 'no-such-name' };
  expect(await verdictOn(before, 1_000)).toBe(false);
  expect(await verdictOn(clock.now(), 1_000)).toBe(true);
});

test('a failure that spans a sleep is ours, and the sleep is no outage', async () => {
  const { clock, awake, resolver, watch, verdictOn } = await openWatch();
  const before = clock.now();
  resolver.reply = null;
  await clock.advance(4_000);
  awake.lastBreakAt = clock.now();
  expect(watch.hold()).toBeNull();
  resolver.reply = { kind: 'no-such-name' };
  expect(await verdictOn(before, 1_000)).toBe(false);
});

test('a cache that still answers does not hide an outage', async () => {
  const { clock, resolver, watch } = await openWatch();
  resolver.reply = { kind: 'failed', code: 'ESERVFAIL' };
  const verdict = watch.vouchesFor(clock.now(), 'resolver');
  for (let tick = 0; tick < 70; tick++) {
    watch.resolverAnswered(0);
    await clock.advance(100);
  }
  expect([await verdict, watch.hold()?.hold]).toEqual([false, 'offline']);
});

test('a resolver that always invents addresses is known by them, and one that begins to is a login page', async () => {
  const invented = { kind: 'addresses', addresses: ['192.0.2.1'] };
  const always = await openWatch(invented);
  expect([always.watch.isForged('192.0.2.1'), always.watch.isForged('192.0.2.2')]).toEqual([true, false]);

  const { clock, resolver, watch } = await openWatch();
  resolver.reply = invented;
  await clock.advance(4_000);
  expect([watch.isForged('192.0.2.1'), watch.hold()?.hold]).toEqual([false, 'offline']);
});

test('closing ends the open inquiries without vouching', async () => {
  const { clock, watch } = await openWatch();
  const verdict = watch.vouchesFor(clock.now(), 'network');
  watch.close();
  expect(await verdict).toBe(false);
});
