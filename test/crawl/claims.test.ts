import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { Claims } from '../../electron/crawl/claims';
import { MAX_CLAIMED_UNASKED } from '../../shared/census/method';
import { cliJson, runCli, startCli } from '../support/cli';
import { cardSite, numbered, openWorld, until } from '../support/world';

test('in any order of events, a request follows its claim, and few unasked domains are claimed', async () => {
  const events = fc.array(fc.tuple(fc.constantFrom('claim', 'ask', 'fail', 'settle', 'write'), fc.nat(9)), {
    minLength: 40,
    maxLength: 120,
  });
  await fc.assert(
    fc.asyncProperty(events, async (steps) => {
      const claims = new Claims();
      const onDisk = new Set();
      const seeds = Array.from({ length: 200 }, (_, position) => ({ position, state: 'idle' }));
      const apply = {
        claim: (seed) => {
          seed.state = 'waiting';
          claims.claim(seed).then(() => (seed.state = 'granted'));
        },
        ask: (seed) => {
          expect(onDisk.has(seed)).toBe(true);
          seed.state = 'asked';
          claims.asked(seed);
        },
        fail: (seed) => {
          seed.state = 'idle';
          claims.giveBack(seed);
        },
        settle: (seed) => {
          seed.state = 'settled';
          claims.settle({ seed, result: 'unprocessed' });
        },
      };
      const from = { claim: 'idle', ask: 'granted', fail: 'granted', settle: 'idle' };
      for (const [event, group] of steps) {
        if (event === 'write') {
          for (const { claimed, released, settled } of claims.changes()) {
            for (const seed of claimed) expect(onDisk.size + 1).toBe(onDisk.add(seed).size);
            for (const seed of [...released, ...settled.map((each) => each.seed)])
              expect(onDisk.delete(seed)).toBe(true);
          }
          claims.markWritten();
        } else
          seeds
            .filter(({ position, state }) => position % 10 === group && state === from[event])
            .forEach(apply[event]);
        await Promise.resolve();
        expect([...onDisk].filter(({ state }) => state !== 'asked').length).toBeLessThanOrEqual(
          MAX_CLAIMED_UNASKED,
        );
      }
    }),
  );
});

test('a kill costs few domains that were never asked, and shows before any resume', async () => {
  let isSlow = true;
  // A third of the names are still being looked up, and are neither asked nor lost.
  const world = await openWorld(onTestFinished, (host) =>
    cardSite(isSlow && /^site/.test(host) && { replyMs: 4_000, dnsMs: /[147]\./.test(host) ? 4_000 : 0 }),
  );
  const run = startCli(world.dataDir, ['crawl', world.listFile(numbered(200))]);
  await until(() => world.log.requests.length === 60);
  run.child.kill('SIGKILL');
  await run.done;

  const [crashed] = await cliJson(world.dataDir, 'status');
  expect(crashed).toMatchObject({
    state: 'paused',
    unprocessed: 60,
    runs: [{ endedAt: expect.any(String) }],
  });
  expect((await runCli(world.dataDir, 'status')).stdout).toContain('The process ended without pausing');

  isSlow = false;
  const [crawl] = await cliJson(world.dataDir, 'resume', '--origin-interval', '5');
  expect([crawl.checked, crawl.unprocessed, world.repeatedUrls()]).toEqual([140, 60, 0]);
  expect(crawl.interruptions).toEqual(expect.arrayContaining(crashed.interruptions));
  expect((await runCli(world.dataDir, 'status')).stdout).toMatch(
    /Pacing +0 ms between requests to one origin \(run 1\); 5 ms between requests to one origin \(run 2\)/,
  );
});
