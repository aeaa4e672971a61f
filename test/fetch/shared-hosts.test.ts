// Whole crawls on a simulated network, in which many sites share one address.
import { expect, test } from 'vitest';
import { seededRandom } from '../../electron/base/random';
import { sum } from '../../shared/basics/collections';
import { SHARED_ADDRESS, healthy, mixed, onSharedHost, simulateCrawl } from '../support/simulated-crawl';
import { leakyBucket } from '../support/simulated-network';

const BUSY = { reply: { status: 429 }, truth: 'robots-disallowed 429' };
const everyNth =
  (nth, shared = onSharedHost) =>
  (index) =>
    index % nth === 0 ? shared(index) : mixed(index);
const mostWithin = (times, ms) =>
  Math.max(...times.map((at, index) => times.findLastIndex((other) => other < at + ms) - index + 1));

/** `makeHost` gives the shared host's `request`, `syn` and `drops`, as the network's hooks. */
async function crawlSharedHost(makeHost, { mostWrong = 0, ...options } = {}) {
  const log = { requests: [], syns: [], refusedAt: [], urls: new Set() };
  const fault = ({ network, clock, between }) => {
    const host = makeHost({ clock, between });
    network.syn = (address) =>
      address === SHARED_ADDRESS ? (log.syns.push(clock.now()), host.syn?.()) : undefined;
    network.drops = (address) => address === SHARED_ADDRESS && host.drops?.();
    network.request = (address, name, path) => {
      if (address !== SHARED_ADDRESS) return undefined;
      log.requests.push(clock.now());
      log.urls.add(name + path);
      const reply = host.request?.(path);
      if (reply) log.refusedAt.push(clock.now());
      return reply;
    };
  };
  const crawl = await simulateCrawl({ site: everyNth(10), seconds: 3_000, fault, ...options });
  expect([crawl.state, log.urls.size]).toEqual(['finished', log.requests.length]);
  expect(sum(Object.values(crawl.wrong), Number)).toBeLessThanOrEqual(mostWrong);
  return { ...crawl, ...log };
}

const limited =
  (perSecond, burst, refusal = { status: 429 }) =>
  ({ clock }) => {
    const allows = leakyBucket(clock, perSecond, burst);
    return { request: () => (allows() ? undefined : refusal) };
  };

test('an address gets 4 requests and connections a second at first, and never more than 20', async () => {
  const { requests, syns, unprocessed } = await crawlSharedHost(() => ({}), {
    count: 1_500,
    site: onSharedHost,
  });
  const early = (times) => times.filter((at) => at < 15_000);
  expect([
    mostWithin(early(requests), 1_000),
    mostWithin(early(syns), 1_000),
    mostWithin(requests, 1_000),
    unprocessed,
  ]).toEqual([4, 4, 20, 0]);
});

test.each([
  [1, 5, 429],
  [2, 5, 429],
  [3, 0, 503],
  [5, 20, 429],
  [7.5, 5, 503],
  [12, 50, 429],
])(
  'a limit of %f a second with a burst of %i and status %i costs a few domains',
  async (perSecond, burst, status) => {
    const count = 500 * Math.ceil(perSecond) ** 1.3;
    const { unprocessed, requests, refusedAt } = await crawlSharedHost(
      limited(perSecond, burst, { status }),
      // A refusal that comes alone, just over the limit, cannot be told from a site's own.
      { count: Math.round(count), mostWrong: 2 },
    );
    expect(refusedAt.length).toBeGreaterThan(0);
    // The rate recovers after each surge, so the limit is met again, ever more seldom.
    expect(unprocessed).toBeLessThanOrEqual(20);
    expect(refusedAt.length).toBeLessThan(10 + 0.04 * requests.length);
  },
);

test('Retry-After is honoured', async () => {
  const refusal = { status: 429, headers: [['Retry-After', '90']] };
  const { requests, refusedAt } = await crawlSharedHost(limited(2, 5, refusal), { count: 400 });
  const last = refusedAt.at(-1);
  expect(requests.find((at) => at > last + 1_000)).toBeGreaterThanOrEqual(last + 90_000);
});

test.each([60, 600])('a ban of %i s for connecting too fast is waited out', async (banSeconds) => {
  const { unprocessed } = await crawlSharedHost(
    ({ clock }) => {
      const allows = leakyBucket(clock, 1, 8);
      let bannedUntil = 0;
      const syn = () => {
        if (allows()) return undefined;
        bannedUntil = clock.now() + 1_000 * banSeconds;
        return 'drop';
      };
      return { syn, drops: () => clock.now() < bannedUntil };
    },
    { count: 2_000, seconds: 9_000 },
  );
  expect(unprocessed).toBeLessThanOrEqual(8);
});

test.each([1, 2, 3, 7])(
  'where one site in %i refuses at any pace, those are the sites’ own results',
  async (nth) => {
    const site = everyNth(10, (index) => onSharedHost(index, index % (10 * nth) === 0 ? BUSY : {}));
    // Tests can pass by chance, which costs the failures that began the surge.
    expect((await crawlSharedHost(() => ({}), { site })).unprocessed).toBeLessThanOrEqual(nth === 1 ? 0 : 8);
  },
);

test('bot challenges for all of an address’s sites are waited out', async () => {
  const challenge = { status: 429, headers: [['x-vercel-mitigated', 'challenge']] };
  const challenging = ({ between }) => ({ request: () => (between(10, 200) ? challenge : undefined) });
  const { unseen, holds } = await crawlSharedHost(challenging, { count: 100, site: onSharedHost });
  expect([unseen.refused < 15, holds]).toEqual([true, expect.arrayContaining(['provider-stopped'])]);
});

test('a server that serves robots.txt and forbids the card paths is counted', async () => {
  const site = (index) => onSharedHost(index, { truth: 'http-error 403' });
  const forbidding = () => ({ request: (path) => (path === '/robots.txt' ? undefined : { status: 403 }) });
  expect((await crawlSharedHost(forbidding, { count: 100, site })).unprocessed).toBe(0);
});

test.each([
  [10, 120],
  [40, 400],
  [600, 3_600],
])('a server that goes down for good with %i sites is given up after about %i s', async (left, seconds) => {
  const down = ({ between }) => ({ drops: () => between(10) });
  const crawl = await crawlSharedHost(down, { count: 12 + left, site: onSharedHost, seconds: 4_000 });
  expect(crawl.unseen).toEqual({ refused: 12 + left - crawl.checked });
  expect(crawl.seconds).toSatisfy((taken) => taken > 0.9 * seconds && taken < seconds + 60);
});

test('a server that has never served us is waited for as long as it asks', async () => {
  const refusal = { status: 429, headers: [['Retry-After', '100']] };
  const banned = ({ between }) => ({ request: () => (between(0, 250) ? refusal : undefined) });
  const { unprocessed, requests } = await crawlSharedHost(banned, { count: 60, site: onSharedHost });
  expect(unprocessed).toBeLessThanOrEqual(8);
  expect(requests.filter((at) => at > 2_000 && at < 100_000)).toEqual([]);
});

test('a CDN’s edge gets more than 20 requests a second, and at most 150', async () => {
  const edge = () => ({ request: () => ({ status: 404, headers: [['CF-RAY', '1']] }) });
  const site = (index) => onSharedHost(index, { truth: 'http-error 404' });
  const { requests, live } = await crawlSharedHost(edge, { count: 9_000, site });
  expect(mostWithin(requests.slice(-2_000), 1_000)).toSatisfy((most) => most > 120 && most <= 150);
  expect(live[100].cause).toContain('waiting for Cloudflare');
});

test('an unattended crawl is cut short when the rest would take over 12 hours', async () => {
  const refusal = { status: 429, headers: [['Retry-After', '600']] };
  const fault = ({ network, clock }) => (network.request = limited(0.02, 10, refusal)({ clock }).request);
  const options = { count: 30_000, site: onSharedHost, fault, seconds: 30_000 };
  expect(await simulateCrawl({ ...options, isUnattended: true })).toMatchObject({ isCutShort: true });
});

test('a busy address delays no other domain, and the status and the estimate allow for it', async () => {
  const count = 3_000;
  const alone = await simulateCrawl({ count, site: healthy });
  const { live, seconds } = await crawlSharedHost(() => ({}), {
    count,
    site: (index) => (index % 10 === 0 ? onSharedHost : healthy)(index),
  });
  const waitsFrom = live.findIndex((status) => status?.hold === 'busy-addresses');
  expect(waitsFrom).toBeLessThan(alone.seconds);
  expect(live[waitsFrom + 5].cause).toMatch(
    /^\d+ domains are waiting for one hosting provider, which needs about .* more\.$/,
  );
  for (const at of [8, waitsFrom + 5]) expect(live[at].secondsLeft / (seconds - at)).toBeCloseTo(1, 0);
});

test.each([
  [20, {}],
  [33, {}],
  [33, { headers: [['Retry-After', '3600']] }],
])(
  'one site in %i that always gives 503, with %j, is its own result and does not halve the pace',
  async (nth, more) => {
    const down = { reply: { status: 503, ...more }, truth: 'robots-disallowed 503' };
    const random = seededRandom(nth);
    // The first three come together, as they will by chance somewhere.
    const isDown = Array.from(
      { length: 600 },
      (_, index) => [10, 12, 13].includes(index) || random() < 1 / nth,
    );
    const site = (index) => onSharedHost(index, isDown[index] ? down : {});
    const { unprocessed, requests } = await crawlSharedHost(() => ({}), { count: 600, site });
    expect(unprocessed).toBeLessThanOrEqual(8);
    expect(mostWithin(requests.slice(-200), 1_000)).toBeGreaterThanOrEqual(4);
  },
);

test('a ban that outlasts its Retry-After is waited out', async () => {
  const refusal = { status: 429, headers: [['Retry-After', '100']] };
  const banning = ({ between }) => ({ request: () => (between(10, 400) ? refusal : undefined) });
  expect(
    (await crawlSharedHost(banning, { count: 100, site: onSharedHost })).unprocessed,
  ).toBeLessThanOrEqual(10);
});

test('many dead names on a few addresses, left until last, do not look like a blocked network', async () => {
  const parked = (index) => ({
    addresses: [`12.0.1.${index % 24}`],
    connect: 'refused',
    truth: 'network-error refused',
  });
  const crawl = await simulateCrawl({ count: 2_400, site: (index) => (index % 2 ? healthy : parked)(index) });
  expect([crawl.state, crawl.checked, crawl.wrong]).toEqual(['finished', 2_400, {}]);
  expect(crawl.holds.at(-1)).not.toBe('no-site-answers');
});
