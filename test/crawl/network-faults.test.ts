import { setTimeout as sleep } from 'node:timers/promises';
import { describe, test, vi } from 'vitest';
import { BLOCKED_ADDRESS, CLOSED_ADDRESS } from '../../electron/demo/site';
import { seededRandom } from '../../electron/base/random';
import { cliJson, startCli } from '../support/cli';
import { expectNoSiteBlamed } from '../support/faults';
import { byOutcome, cardSite, numbered, openWorld, until } from '../support/world';
import { SLOTS } from '../../shared/census/method';

// More crawls at once would overload the simulated servers, whose timeouts would then be real.
vi.setConfig({ maxConcurrency: 2 });

/** In a process of its own, so that the crawls of concurrent tests do not slow the simulated servers. */
const crawlApart = async (world, names) => (await cliJson(world.dataDir, 'crawl', world.listFile(names)))[0];

/** Only a domain that is between its requests when a fault begins is lost: one in each slot, and one in line for it. */
const MOST_CAUGHT = 2 * SLOTS;

describe('the network', () => {
  test.concurrent.for([2_000, 9_000])('goes away for %i ms', async (outageMs, { expect, onTestFinished }) => {
    const world = await openWorld(onTestFinished, () => cardSite({ replyMs: 200 }));
    const run = startCli(world.dataDir, ['crawl', world.listFile(numbered(400)), '--json']);
    await until(() => world.log.requests.length > 150);
    world.web.offline = true;
    await sleep(outageMs);
    world.web.offline = false;

    const { stdout, stderr } = await run.done;
    const crawl = JSON.parse(stdout);
    expectNoSiteBlamed(expect, world, crawl, MOST_CAUGHT);
    expect(new Set(world.log.requests.map(({ host }) => host)).size).toBe(400);
    if (outageMs < 5_000) return;
    expect(stderr).toContain('No network or DNS connection');
    expect(crawl.interruptions).toContainEqual({
      kind: 'offline',
      startedAt: expect.any(String),
      endedAt: expect.any(String),
    });
  });

  test.concurrent(
    'is away from the start, and a pause then loses nothing',
    async ({ expect, onTestFinished }) => {
      const world = await openWorld(onTestFinished, () => cardSite());
      const { crawls } = world.app;
      world.web.offline = true;
      const { id, done } = await world.start(numbered(100));
      await until(() => crawls.get(id).live?.hold === 'offline');
      crawls.pause(id);
      expect(await done).toMatchObject({ state: 'paused', checked: 0, unprocessed: 0 });
      world.web.offline = false;
      expect(byOutcome(await (await crawls.resume(id)).done)).toEqual({ 'card-v1': 100 });
    },
  );

  test.concurrent(
    'is cut off behind a resolver that still answers, with errors',
    async ({ expect, onTestFinished }) => {
      let cutOff = false;
      const world = await openWorld(onTestFinished, () =>
        cardSite(cutOff ? { dns: 'servfail', tls: 'hang' } : { replyMs: 200 }),
      );
      const { done } = await world.start(numbered(300));
      await until(() => world.log.requests.length > 100);
      cutOff = true;
      await sleep(8_000);
      cutOff = false;
      expectNoSiteBlamed(expect, world, await done, MOST_CAUGHT);
    },
  );
});

describe('the resolver', () => {
  test.concurrent.for([
    ['answers only from its cache', (host) => (/[05]\.demo$/.test(host) ? cardSite() : { dns: 'servfail' })],
    ["gives every name a login page's private address", () => ({ dns: [BLOCKED_ADDRESS] })],
    ['sends every name to a login page with its own certificate', () => ({ tls: 'wrong-name' })],
  ])('%s for a while', async ([, during], { expect, onTestFinished }) => {
    let isFaulty = false;
    const usual = (host) => (host.endsWith('.demo') ? cardSite({ replyMs: 300 }) : undefined);
    const world = await openWorld(onTestFinished, (host) =>
      isFaulty ? { ...cardSite(), ...during(host) } : usual(host),
    );
    const crawl = crawlApart(world, numbered(400));
    await until(() => world.log.requests.length > 100);
    isFaulty = true;
    await sleep(7_000);
    isFaulty = false;
    expectNoSiteBlamed(expect, world, await crawl, MOST_CAUGHT);
  });

  test.concurrent.for(['silent', 'refused', 'servfail'])(
    'is %s for four queries in ten',
    async (fault, { expect, onTestFinished }) => {
      const random = seededRandom(1);
      const world = await openWorld(onTestFinished, (host) => {
        if (host.startsWith('broken')) return { dns: 'servfail' };
        return cardSite(random() < 0.4 ? { dns: fault } : {});
      });
      const crawl = await crawlApart(world, [...numbered(3, 'broken'), ...numbered(200)]);
      expect(byOutcome(crawl)).toEqual({ 'card-v1': 200, 'network-error': 3 });
      expect(crawl.interruptions.map(({ kind }) => kind)).toContain('resolver-strain');
      expect(world.repeatedUrls()).toBe(0);
    },
  );

  test.concurrent('answers only forty queries a second', async ({ expect, onTestFinished }) => {
    const used = new Map();
    const world = await openWorld(onTestFinished, () => ({
      ...cardSite(),
      get dns() {
        const tenth = Math.floor(performance.now() / 100);
        used.set(tenth, (used.get(tenth) ?? 0) + 1);
        return used.get(tenth) > 4 ? 'silent' : undefined;
      },
    }));
    expect(byOutcome(await crawlApart(world, numbered(200)))).toEqual({ 'card-v1': 200 });
  });
});

describe('a long run of real failures is no outage', () => {
  test.concurrent.for([
    ['network-error', 600, { dns: 'servfail' }],
    ['network-error', 600, { dns: [CLOSED_ADDRESS] }],
    ['timeout', 300, { dns: 'silent' }],
    ['timeout', 100, { tls: 'hang' }],
  ])('%s for %i sites like %j', async ([outcome, count, site], { expect, onTestFinished }) => {
    const world = await openWorld(onTestFinished, (host) => (host.startsWith('dead') ? site : cardSite()));
    const crawl = await crawlApart(world, [...numbered(count, 'dead'), ...numbered(5)]);
    expect(byOutcome(crawl)).toEqual({ [outcome]: count, 'card-v1': 5 });
    expect(crawl.interruptions.map(({ kind }) => kind)).not.toContain('offline');
  });
});
