// One case of each kind over real sockets. test/health has the rest, on a manual clock.
import { describe, test, vi } from 'vitest';
import { seededRandom } from '../../electron/base/random';
import { cliJson, startCli } from '../support/cli';
import { expectNoSiteBlamed } from '../support/faults';
import { byOutcome, cardSite, numbered, openWorld, until } from '../support/world';
import { SLOTS } from '../../shared/census/method';

// More crawls at once would overload the simulated servers, whose timeouts would then be real.
vi.setConfig({ maxConcurrency: 2 });

/** Only a domain that is between its requests when a fault begins is lost: one in each slot, and one in line for it. */
const MOST_CAUGHT = 2 * SLOTS;

describe('the network', () => {
  test.concurrent('goes down during a crawl', async ({ expect, onTestFinished }) => {
    const world = await openWorld(onTestFinished, () => cardSite({ replyMs: 200 }));
    const run = startCli(world.dataDir, ['crawl', world.listFile(numbered(400)), '--json']);
    await until(() => world.log.requests.length > 150);
    world.web.offline = true;
    await until(() => run.output.stderr.includes('No network or DNS connection'));
    world.web.offline = false;

    const { stdout } = await run.done;
    const crawl = JSON.parse(stdout);
    expectNoSiteBlamed(expect, world, crawl, MOST_CAUGHT);
    expect(new Set(world.log.requests.map(({ host }) => host)).size).toBe(400);

    expect(crawl.interruptions).toContainEqual({
      kind: 'offline',
      startedAt: expect.any(String),
      endedAt: expect.any(String),
    });
  });

  test.concurrent(
    'is down from the start, and a pause then loses nothing',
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
});

test.concurrent(
  'a resolver that refuses four queries in ten costs no domain',
  async ({ expect, onTestFinished }) => {
    const random = seededRandom(1);
    const world = await openWorld(onTestFinished, (host) => {
      if (host.startsWith('broken')) return { dns: 'servfail' };
      return cardSite(random() < 0.4 ? { dns: 'refused' } : {});
    });
    const [crawl] = await cliJson(
      world.dataDir,
      'crawl',
      world.listFile([...numbered(3, 'broken'), ...numbered(200)]),
    );
    expect(byOutcome(crawl)).toEqual({ 'card-v1': 200, 'network-error': 3 });
    expect(crawl.interruptions.map(({ kind }) => kind)).toContain('resolver-strain');
    expect(world.repeatedUrls()).toBe(0);
  },
);
