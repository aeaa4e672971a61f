// Whole crawls on a simulated network whose resolver misbehaves, or whose sites really are down.
import { expect, test } from 'vitest';
import { SLOTS } from '../../shared/census/method';
import { healthy, simulateCrawl } from '../support/simulated-crawl';

const failed = (code) => ({ kind: 'failed', code });
const address = (text) => ({ kind: 'addresses', addresses: [text] });
const summaryOf = ({ state, checked, unprocessed, wrong }) => ({ state, checked, unprocessed, wrong });
const exact = (checked) => ({ state: 'finished', checked, unprocessed: 0, wrong: {} });

test.each([
  ['is silent for', 'silent'],
  ['refuses', failed('EREFUSED')],
  ['fails', failed('ESERVFAIL')],
])('a resolver that %s four queries in ten costs no domain', async (_how, reply) => {
  const fault = ({ network, random }) => (network.dns = () => (random() < 0.4 ? reply : undefined));
  const crawl = await simulateCrawl({ count: 200, site: (index) => healthy(index), fault });
  expect(summaryOf(crawl)).toEqual(exact(200));
  expect(crawl.holds).toContain('resolver-strain');

  // A name that always fails may never be told from the resolver's losses, and is then left unprocessed.
  const site = (index) => healthy(index, index < 3 ? { dns: 'servfail', truth: 'network-error dns' } : {});
  const withBroken = await simulateCrawl({ count: 203, site, fault });
  expect([withBroken.state, withBroken.wrong]).toEqual(['finished', {}]);
  expect(withBroken.checked).toBeGreaterThanOrEqual(200);
});

test('a resolver that answers only forty queries a second costs no domain', async () => {
  const used = new Map();
  const crawl = await simulateCrawl({
    count: 200,
    site: (index) => healthy(index),
    fault: ({ network, clock }) =>
      (network.dns = () => {
        const tenth = Math.floor(clock.now() / 100);
        return used.set(tenth, (used.get(tenth) ?? 0) + 1).get(tenth) > 4 ? 'silent' : undefined;
      }),
  });
  expect(summaryOf(crawl)).toEqual(exact(200));
});

test.each([
  ['answers with errors while the network is cut off', failed('ESERVFAIL'), 'drop'],
  ["gives every name a login page's private address", address('10.0.0.1'), undefined],
  ['sends every name to a login page with its own certificate', address('14.0.0.1'), 'certificate'],
])('a resolver that %s for eight seconds has no site counted as failing', async (_how, reply, connection) => {
  const crawl = await simulateCrawl({
    count: 800,
    site: (index) => healthy(index),
    fault: ({ network, between }) => {
      network.dns = () => (between(2, 10) ? reply : undefined);
      network.syn = (to) => (between(2, 10) || to === '14.0.0.1' ? connection : undefined);
    },
  });
  expect([crawl.state, crawl.wrong]).toEqual(['finished', {}]);
  expect(crawl.unprocessed).toBeLessThanOrEqual(2 * SLOTS);
});

test.each([
  [600, { dns: 'servfail', truth: 'network-error dns' }],
  [600, { addresses: ['14.0.0.2'], connect: 'refused', truth: 'network-error refused' }],
  [300, { dns: 'silent', truth: 'timeout dns' }],
  [100, { addresses: ['14.0.0.2'], connect: 'drop', truth: 'timeout connect' }],
])('%i real failures in a row like %j are not an outage', async (dead, failing) => {
  const crawl = await simulateCrawl({
    count: dead + 5,
    site: (index) => healthy(index, index < dead ? failing : {}),
    seconds: 3_000,
  });
  expect(summaryOf(crawl)).toEqual(exact(dead + 5));
  expect(crawl.holds).not.toContain('offline');
});

const DENIED = { kind: 'no-such-name' };

test.each([
  ['denies every name', 0, () => DENIED, 'names-denied'],
  ['denies every name', 3, () => DENIED, 'names-denied'],
  ['denies half of all queries', 3, (random) => (random() < 0.5 ? DENIED : undefined), 'names-denied'],
  ['sends every name to a block page', 0, () => address('14.0.0.1'), 'same-address'],
  ['sends every name to a block page', 3, () => address('14.0.0.1'), 'same-address'],
])('a resolver that %s from second %i on is waited for, and named', async (_how, from, reply, hold) => {
  const fault = ({ network, between, random }) => {
    network.dns = () => (between(from, 100) ? reply(random) : undefined);
    network.syn = (to) => (to === '14.0.0.1' ? 'certificate' : undefined);
  };
  const crawl = await simulateCrawl({ count: 1_500, site: (index) => healthy(index), fault });
  expect(summaryOf(crawl)).toEqual(exact(1_500));
  expect(crawl.holds).toContain(hold);
});

test('a run of names that do not exist is counted, and is no interruption', async () => {
  const site = (index) => healthy(index, index > 100 ? { isGone: true, truth: 'network-error dns' } : {});
  const crawl = await simulateCrawl({ count: 5_000, site });
  expect([summaryOf(crawl), crawl.holds, crawl.seconds < 30]).toEqual([exact(5_000), [], true]);
});

test.each([
  ['a loopback address', '127.0.0.9'],
  ['a block page', '14.0.0.1'],
])('names that a filter sends to %s are not blamed', async (_where, blocked) => {
  const fault = ({ network }) => {
    network.dns = (name) =>
      name === 'iana.org'
        ? address('15.0.0.1')
        : /^(doubleclick|s\d*3\.)/.test(name)
          ? address(blocked)
          : undefined;
    network.syn = (to) => (to === blocked ? 'certificate' : undefined);
  };
  const { wrong, unseen } = await simulateCrawl({ count: 300, site: (index) => healthy(index), fault });
  expect([wrong, unseen]).toEqual([{}, { filtered: 30 }]);
});
