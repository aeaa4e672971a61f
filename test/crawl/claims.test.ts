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
      const targets = Array.from({ length: 200 }, (_, position) => ({ position, state: 'idle' }));
      const apply = {
        claim: (target) => {
          target.state = 'waiting';
          claims.claim(target).then(() => (target.state = 'granted'));
        },
        ask: (target) => {
          expect(onDisk.has(target)).toBe(true);
          target.state = 'asked';
          claims.asked(target);
        },
        fail: (target) => {
          target.state = 'idle';
          claims.giveBack(target);
        },
        settle: (target) => {
          target.state = 'settled';
          claims.settle({ target, result: 'unprocessed' });
        },
      };
      const from = { claim: 'idle', ask: 'granted', fail: 'granted', settle: 'idle' };
      for (const [event, group] of steps) {
        if (event === 'write') {
          for (const { claimed, released, settled } of claims.changes()) {
            for (const target of claimed) expect(onDisk.size + 1).toBe(onDisk.add(target).size);
            for (const target of [...released, ...settled.map((each) => each.target)])
              expect(onDisk.delete(target)).toBe(true);
          }
          claims.markWritten();
        } else
          targets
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
  expect((await runCli(world.dataDir, 'status')).stdout).toContain(
    'Canvass crashed or was stopped without a pause',
  );

  isSlow = false;
  const [crawl] = await cliJson(world.dataDir, 'resume', '--origin-interval', '5');
  expect([crawl.checked, crawl.unprocessed, world.repeatedUrls()]).toEqual([140, 60, 0]);
  expect(crawl.interruptions).toEqual(expect.arrayContaining(crashed.interruptions));
  expect((await runCli(world.dataDir, 'status')).stdout).toMatch(
    /Pacing +0 ms between requests to one origin \(run 1\); 5 ms between requests to one origin \(run 2\)/,
  );
});
