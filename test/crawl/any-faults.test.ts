import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MAX_CLAIMED } from '../../shared/census/method';
import { SHOP_NETWORK, isAtCdn, measuredSite, serveMeasuredWeb } from '../support/measured-web';
import { POLICY_HOST, simulateCrawl } from '../support/simulated-crawl';
import { leakyBucket } from '../support/simulated-network';

const WHERE = { everywhere: () => true, cdn: isAtCdn, shops: (address) => address.startsWith(SHOP_NETWORK) };
const REPLIES = [
  { status: 429 },
  { status: 429, headers: [['Retry-After', '200']] },
  { status: 503 },
  { status: 403, headers: [['cf-mitigated', 'challenge']] },
  'reset',
  'drop',
];
const ANSWERS = [
  'silent',
  { kind: 'no-such-name' },
  { kind: 'failed', code: 'ESERVFAIL' },
  { kind: 'addresses', addresses: ['10.0.0.1'] },
];

const spell = { from: fc.integer({ min: 0, max: 15 }), lasts: fc.constantFrom(0.5, 3, 20, 200) };
const where = fc.constantFrom(...Object.keys(WHERE));
const reply = fc.constantFrom(...REPLIES);
const provider = { ...spell, where: fc.constantFrom('cdn', 'shops'), lasts: fc.constant(Infinity) };
const anyFault = fc.oneof(
  fc.record({ ...spell, where, reply }),
  fc.record({ ...spell, where, syn: fc.constantFrom('drop', 'refused', 'reset', 'certificate') }),
  fc.record({ ...spell, answer: fc.constantFrom(...ANSWERS) }),
  fc.record({ ...spell, delayMs: fc.constantFrom(400, 1_500, 6_000) }),
  fc.record({ ...provider, reply }),
  fc.record({ ...provider, reply, perSecond: fc.constantFrom(2, 20) }),
);

function applying(faults, site, urls) {
  return ({ network, clock, between }) => {
    const allowances = new Map(faults.map((fault) => [fault, leakyBucket(clock, fault.perSecond, 10)]));
    const strikes = (fault, address) =>
      between(fault.from, fault.from + fault.lasts) &&
      (!fault.where || WHERE[fault.where](address)) &&
      !(fault.perSecond && allowances.get(fault)());
    const now = (effect, address) =>
      faults.find((fault) => fault[effect] && strikes(fault, address))?.[effect];
    serveMeasuredWeb(network, site);
    const { request, roundTripMs } = network;
    network.dns = () => now('answer');
    network.syn = (address) => now('syn', address);
    network.roundTripMs = (host) => roundTripMs(host) + (now('delayMs') ?? 0);
    network.request = (address, host, path) => {
      urls.push(host + path);
      return now('reply', address) ?? request(address, host, path);
    };
  };
}

test('under any faults, a crawl ends, repeats no URL, and accounts for every domain', async () => {
  const count = 600;
  const crawls = fc.record({
    faults: fc.array(anyFault, { minLength: 1, maxLength: 4 }),
    policyHost: fc.constantFrom(POLICY_HOST, null),
    seed: fc.nat(1_000),
  });
  const property = fc.asyncProperty(crawls, async ({ faults, policyHost, seed }) => {
    const site = (index) => measuredSite(index + 1_000 * seed, 1, 0.5);
    const urls = [];
    const fault = applying(faults, site, urls);
    const crawl = await simulateCrawl({ count, site, fault, policyHost, seed, seconds: 4 * 3_600 });
    expect([crawl.state, crawl.checked + crawl.unprocessed]).toEqual(['finished', count]);
    expect(new Set(urls).size).toBe(urls.length);
    expect(crawl.mostClaimed).toBeLessThanOrEqual(MAX_CLAIMED);
  });
  await fc.assert(property, { numRuns: 40 });
});
