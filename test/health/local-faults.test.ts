// Whole crawls on a simulated network. Every result is compared with the truth about its site.
import { describe, expect, test } from 'vitest';
import { familyOf } from '../../electron/net/address-guard';
import { MAX_CLAIMED, ROBOTS_PATH, SLOTS } from '../../shared/census/method';
import { POLICY_HOST, healthy, mixed, ownAddress, simulateCrawl } from '../support/simulated-crawl';

const SEEDS = [1, 2, 3];
const EXACT = { state: 'finished', unprocessed: 0, wrong: {}, unseen: {} };
const address = (text) => ({ kind: 'addresses', addresses: [text] });
const ipv6Of = (index) => `2600::${index.toString(16)}`;

/** `toMatchObject` would take any `wrong` for an empty one. */
function expectExact({ state, unprocessed, wrong, unseen }, changes = {}) {
  expect({ state, unprocessed, wrong, unseen }).toEqual({ ...EXACT, ...changes });
}

function expectNoSiteBlamed(crawl, mostUnprocessed) {
  const { unprocessed } = crawl;
  expectExact(crawl, { unprocessed, unseen: unprocessed > 0 ? { local: unprocessed } : {} });
  expect(crawl.unprocessed).toBeLessThanOrEqual(mostUnprocessed);
}

test('a healthy network gives exact results, with few checks of our own', async () => {
  const crawl = await simulateCrawl({ count: 12_000 });
  expectExact(crawl);
  expect(crawl.holds).toEqual([]);
  expect(crawl.mostClaimed).toBeLessThanOrEqual(MAX_CLAIMED);
  for (const checks of [crawl.conditions.control.made, crawl.seen.dnsChecks])
    expect((60 * checks) / crawl.seconds).toBeLessThan(10);
});

/** Each makes a fault that lasts while `isOn`, and gives what the crawl must call it. */
const OUTAGES = {
  'all goes silent': (network, isOn) => {
    network.dns = () => (isOn() ? 'silent' : undefined);
    network.drops = isOn;
    return 'offline';
  },
  'HTTPS is dropped': (network, isOn) => {
    network.drops = isOn;
    return 'https-blocked';
  },
  'HTTPS is refused': (network, isOn) => {
    network.syn = () => (isOn() ? 'refused' : undefined);
    return 'https-blocked';
  },
  'the route goes away': (network, isOn) => {
    network.syn = () => (isOn() ? 'no-route' : undefined);
    return 'https-blocked';
  },
  'TLS is intercepted': (network, isOn) => {
    network.syn = () => (isOn() ? 'certificate' : undefined);
    return 'tls-intercepted';
  },
  'only the policy site can be reached': (network, isOn) => {
    network.syn = (_, host) => (isOn() && host !== POLICY_HOST ? 'refused' : undefined);
    return 'no-site-answers';
  },
  'the resolver answers only from its cache': (network, isOn) => {
    network.dns = (name) =>
      isOn() && !/^s\d*[05]\./.test(name) ? { kind: 'failed', code: 'ESERVFAIL' } : undefined;
    return 'offline';
  },
  'a VPN gives each listed name a fake address': (network, isOn) => {
    network.dns = (name) =>
      isOn() && !name.startsWith('canvass-') ? address(`198.18.0.${name.length}`) : undefined;
    return 'non-public-addresses';
  },
};

describe.each(Object.keys(OUTAGES))('%s', (name) => {
  test.each([
    [0, 60, POLICY_HOST],
    [4, 300, POLICY_HOST],
    [4, 60, null],
  ])(
    'from second %i to %i, with checks to %s: the crawl waits, and blames no site',
    async (from, to, policyHost) => {
      let hold;
      const fault = ({ network, between }) => (hold = OUTAGES[name](network, () => between(from, to)));
      const crawl = await simulateCrawl({ count: 1_500, fault, policyHost });
      expectNoSiteBlamed(crawl, from === 0 ? 0 : 2.5 * SLOTS);
      expect(crawl.holds).toContain(!policyHost && /^(https|tls)/.test(hold) ? 'no-site-answers' : hold);
      // The checks back off.
      if (to > 60) expect(crawl.conditions.control.made + crawl.seen.dnsChecks / 5).toBeLessThan(70);
    },
  );

  test.each([0.5, 1.5, 4])('for %f s: no site is blamed', async (lasts) => {
    const fault = ({ network, between }) => OUTAGES[name](network, () => between(4, 4 + lasts));
    expectNoSiteBlamed(await simulateCrawl({ count: 1_500, fault }), 2.5 * SLOTS);
  });
});

test('a VPN in fake-IP mode is named even for a short list', async () => {
  const fault = ({ network }) => (network.dns = (name) => address(`198.18.0.${name.length}`));
  const crawl = await simulateCrawl({ count: 3, fault, seconds: 30 });
  expect([crawl.state, crawl.checked, crawl.unprocessed, crawl.holds]).toEqual([
    'paused',
    0,
    0,
    ['non-public-addresses'],
  ]);
});

describe('a long run of sites that really are down', () => {
  const refusing = (index) => healthy(index, { connect: 'refused', truth: 'network-error refused' });

  test('makes the crawl wait, until the operator confirms it', async () => {
    const waiting = await simulateCrawl({ count: 200, site: refusing, seconds: 60 });
    expect([waiting.state, waiting.checked, waiting.unprocessed, waiting.holds]).toEqual([
      'paused',
      0,
      0,
      ['no-site-answers'],
    ]);
    expectExact(await simulateCrawl({ count: 200, site: refusing, failuresConfirmed: true }));
  });

  test('is counted without asking if live sites follow it', async () => {
    const site = (index) => (index > 300 && index < 1_300 ? refusing : mixed)(index);
    // It looks like a short outage, so requests that time out during it are not counted.
    expectNoSiteBlamed(await simulateCrawl({ count: 2_500, site }), 20);
  });
});

test('an unattended crawl pauses when it has waited an hour for a local problem', async () => {
  const fault = ({ network, between }) => (network.drops = () => between(2));
  const { state, seconds, isCutShort } = await simulateCrawl({ fault, isUnattended: true, seconds: 9_000 });
  expect([state, Math.round(seconds / 60), isCutShort]).toEqual(['paused', 60, false]);
});

test.each([3, 12])('an outage of %i s is logged with its length', async (lasts) => {
  const fault = ({ network, between }) => OUTAGES['all goes silent'](network, () => between(4, 4 + lasts));
  const { unprocessed, interruptions } = await simulateCrawl({ count: 1_500, fault });
  const ms = [...interruptions].map(({ startedAt, endedAt }) => Date.parse(endedAt) - Date.parse(startedAt));
  expect(unprocessed).toBeGreaterThan(0);
  expect(Math.max(...ms) / 1_000).toSatisfy((seconds) => seconds >= lasts && seconds < lasts + 12);
});

test.each(['reset', 'drop'])('when every request meets a %s, the crawl waits', async (fate) => {
  const fault = ({ network, between }) => (network.request = () => (between(4, 100) ? fate : undefined));
  const crawl = await simulateCrawl({ count: 1_500, fault });
  expectNoSiteBlamed(crawl, 2.5 * SLOTS);
  expect(crawl.holds).toContain('requests-lost');
});

test.each([POLICY_HOST, null])(
  'a link that is slow for minutes costs few domains, with checks to %s',
  async (policyHost) => {
    const fault = ({ network, between }) => (network.roundTripMs = () => (between(3, 200) ? 1_900 : 50));
    expectNoSiteBlamed(await simulateCrawl({ count: 1_000, fault, policyHost }), SLOTS);
  },
);

describe('the policy site', () => {
  test.each([0, 3])('is down from second %i on: the crawl continues', async (from) => {
    const fault = ({ network, between }) =>
      (network.syn = (_, host) => (host === POLICY_HOST && between(from) ? 'drop' : undefined));
    const crawl = await simulateCrawl({ count: 3_000, fault });
    expectNoSiteBlamed(crawl, from === 0 ? 0 : 20);
    expect(crawl.seconds).toBeLessThan(60);
    if (from === 0) expect(crawl.holds).toEqual(['policy-site-down']);
  });
});

describe('a router', () => {
  test.each(
    SEEDS.flatMap((seed) => [
      ['reset', seed],
      ['silence', seed],
    ]),
  )('ends all connections with %s (seed %i)', async (how, seed) => {
    const fault = ({ network, clock }) => clock.after(3_000 + 370 * seed, () => network.cut(how));
    expectNoSiteBlamed(await simulateCrawl({ count: 1_500, fault, seed }), 2 * SLOTS);
  });

  test.each(['drop', 'reset'])('has room for 100 connections, and then lets a third %s', async (fate) => {
    const fault = ({ network, random }) =>
      (network.syn = () => (network.open.size > 100 && random() < 1 / 3 ? fate : undefined));
    const crawl = await simulateCrawl({ count: 2_000, site: healthy, fault });
    expectExact(crawl);
    expect(crawl.holds).toContain('lost-connections');
  });
});

test.each([
  [0.3, 'slow-link'],
  [1, 'cpu'],
])('when handshakes slow down at a CPU load of %f, the cause is named as %s', async (cpuLoad, hold) => {
  const fault = ({ network, between }) => (network.roundTripMs = () => (between(3, 12) ? 500 : 50));
  const crawl = await simulateCrawl({ count: 1_500, site: healthy, fault, cpuLoad });
  expectExact(crawl);
  expect(crawl.holds).toEqual([hold]);
});

test.each([1, 0.9])(
  'when a share of %f of the later sites is far away, the connection is not blamed',
  async (share) => {
    const fault = ({ network, between, random }) =>
      (network.roundTripMs = (host) =>
        host && host !== POLICY_HOST && between(10) && random() < share ? 300 : 50);
    const crawl = await simulateCrawl({ count: 3_000, fault });
    expectExact(crawl);
    expect(crawl.holds).toEqual([]);
  },
);

describe('address families', () => {
  const dualStack = (index) => ({ ...mixed(index), addresses: [ownAddress(index), ipv6Of(index)] });

  test.each(SEEDS)(
    'an IPv6-only network that loses one query in twenty gives exact results (seed %i)',
    async (seed) => {
      const fault = ({ network, random }) => {
        network.hasIpv6 = true;
        network.syn = (to) => (familyOf(to) === 4 ? 'no-route' : undefined);
        network.dns = () => (random() < 0.05 ? 'silent' : undefined);
      };
      expectNoSiteBlamed(await simulateCrawl({ site: dualStack, fault, seed, policyHost: null }), 3);
    },
  );

  test('with a public IPv6 address that leads nowhere, IPv6-only sites are reported apart', async () => {
    const fault = ({ network }) => {
      network.hasIpv6 = true;
      network.syn = (to) => (familyOf(to) === 6 ? 'drop' : undefined);
    };
    const site = (index) =>
      index % 100 === 0 ? healthy(index, { addresses: [ipv6Of(index)] }) : dualStack(index);
    expectExact(await simulateCrawl({ site, fault }), { unprocessed: 10, unseen: { 'no-ipv6': 10 } });
  });

  test('where IPv6 works, a dead IPv6-only site is counted', async () => {
    const site = (index) =>
      index % 5 === 0 ? { ...mixed(index), addresses: [ipv6Of(index)] } : mixed(index);
    expectExact(await simulateCrawl({ site, fault: ({ network }) => (network.hasIpv6 = true) }));
  });
});

test('a tail of dead sites after a slow spell does not keep the crawl waiting', async () => {
  const site = (index) =>
    healthy(index, index >= 200 && index % 4 === 0 ? { connect: 'drop', truth: 'timeout connect' } : {});
  const fault = ({ network, between }) => (network.roundTripMs = () => (between(1) ? 450 : 50));
  expectNoSiteBlamed(await simulateCrawl({ count: 240, site, fault, policyHost: null }), 10);
});

test.for(SEEDS)(
  'in a short list, sites that drop only the card requests are counted (seed %i)',
  async (seed) => {
    const drops = (index) => index % 10 === 5;
    const site = (index) => healthy(index, drops(index) ? { truth: 'network-error reset' } : {});
    const fault = ({ network }) =>
      (network.request = (_address, host, path) =>
        drops(parseInt(host.slice(1))) && path !== ROBOTS_PATH ? 'reset' : undefined);
    expectExact(await simulateCrawl({ count: 100, site, fault, seed }));
  },
);
