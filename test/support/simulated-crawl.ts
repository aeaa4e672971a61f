import { seededRandom } from '../../electron/base/random';
import { Crawler } from '../../electron/crawl/crawler';
import { createRateLimits } from '../../electron/fetch/fetching';
import { manualClock } from './clock';
import { simulatedNetwork } from './simulated-network';

export const POLICY_HOST = 'policy.org';
export const SHARED_ADDRESS = '12.0.0.1';

/** The shares are assumptions about the web. The rest of a list is healthy. */
const FAILING = [
  [0.1, { isGone: true, truth: 'network-error dns' }],
  [0.01, { dns: 'silent', truth: 'timeout dns' }],
  [0.01, { dns: 'servfail', truth: 'network-error dns' }],
  [0.04, { connect: 'drop', truth: 'timeout connect' }],
  [0.02, { connect: 'refused', truth: 'network-error refused' }],
  [0.04, { connect: 'certificate', truth: 'network-error tls' }],
  [0.01, { reply: 'drop', truth: 'timeout response' }],
  [0.005, { reply: 'reset', truth: 'network-error reset' }],
];

export const ownAddress = (index) =>
  `${20 + (index % 61)}.${index >> 16}.${(index >> 8) & 255}.${index & 255}`;
export const healthy = (index, more = {}) => ({
  addresses: [ownAddress(index)],
  hasCard: index % 50 === 0,
  truth: index % 50 === 0 ? 'card-v1' : 'http-error 404',
  ...more,
});
export const onSharedHost = (index, more = {}) => healthy(index, { addresses: [SHARED_ADDRESS], ...more });

/** The same for an index every time, so that no site needs to be kept. */
export function mixed(index) {
  let left = (Math.imul(Math.imul(index + 1, 0x9e3779b1) ^ (index >> 3), 0x85ebca6b) >>> 0) / 2 ** 32;
  return healthy(index, FAILING.find(([share]) => (left -= share) < 0)?.[1]);
}

/** Runs a whole crawl on a manual clock, with the real engine, and compares each result with the truth. */
export async function simulateCrawl({
  count = 1_000,
  site = mixed,
  fault = undefined,
  seed = 1,
  seconds = 600,
  policyHost = POLICY_HOST,
  failuresConfirmed = false,
  isUnattended = false,
  cpuLoad = 0,
  onSecond = undefined,
}) {
  const clock = manualClock();
  const random = seededRandom(seed);
  const siteOf = (host) => {
    if (host === POLICY_HOST) return { addresses: ['13.0.0.1'] };
    const found = /^s\d+\.com$/.test(host) ? site(parseInt(host.slice(1))) : null;
    return found && !found.isGone ? found : undefined;
  };
  const { network, transport } = simulatedNetwork(clock, siteOf, random);
  const between = (from, to = Infinity) => clock.now() >= 1_000 * from && clock.now() < 1_000 * to;
  fault?.({ network, clock, random, between });

  const report = {
    checked: 0,
    unprocessed: 0,
    unseen: {},
    wrong: {},
    holds: new Set(),
    interruptions: new Set(),
    mostClaimed: 0,
    live: [],
  };
  let [taken, claimed] = [0, 0];
  function settle({ target: { position }, result }) {
    if (typeof result === 'string') {
      report.unprocessed++;
      report.unseen[result] = (report.unseen[result] ?? 0) + 1;
      return;
    }
    report.checked++;
    const filed = [result.outcome, result.detail].filter(Boolean).join(' ');
    if (filed !== site(position).truth) report.wrong[filed] = (report.wrong[filed] ?? 0) + 1;
  }
  const crawler = new Crawler({
    clock,
    transport,
    policyHost,
    failuresConfirmed,
    isUnattended,
    limits: createRateLimits(clock),
    originIntervalMs: 1_000,
    remaining: count,
    cpuLoad: () => cpuLoad,
    bot: { token: 'TestBot', userAgent: 'TestBot/1', headersFor: () => [] },
    optOutFor: () => null,
    targets: {
      get isEmpty() {
        return taken === count;
      },
      take: async (most) =>
        Array.from({ length: Math.min(most, count - taken) }, () => ({
          position: taken,
          rank: taken + 1,
          name: `s${taken++}.com`,
        })),
    },
    write: async ({ changes, state, conditions, interruptions }) => {
      for (const interruption of interruptions) report.interruptions.add(interruption);
      for (const change of changes) {
        claimed += change.claimed.length - change.released.length - change.settled.length;
        change.settled.forEach(settle);
      }
      Object.assign(report, { state, conditions, mostClaimed: Math.max(report.mostClaimed, claimed) });
      return { fault: null, isPauseRequested: clock.now() > 1_000 * seconds };
    },
    onStatus: ({ live }) => {
      if (live.hold) report.holds.add(live.hold);
      report.live[Math.floor(clock.now() / 1_000)] = live;
    },
  });
  let isOver = false;
  const run = crawler.run(Promise.resolve()).finally(() => (isOver = true));
  while (!isOver) {
    await clock.advance(1_000);
    onSecond?.(clock.now() / 1_000);
    if (clock.now() > 1_000 * (seconds + 60)) throw new Error('The crawl did not pause within a minute.');
  }
  const { isCutShort } = await run;
  transport.close();
  return {
    ...report,
    isCutShort,
    holds: [...report.holds],
    seconds: clock.now() / 1_000,
    seen: network.seen,
  };
}
