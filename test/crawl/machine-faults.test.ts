import { execFileSync } from 'node:child_process';
import { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { forwardingToWww } from '../../electron/demo/behaviours';
import { openSqlite } from '../../electron/store/sqlite';
import { CARD_PATH, MAX_CLAIMED } from '../../shared/method';
import { seededRandom } from '../../shared/random';
import { cliJson, startCli } from '../support/cli';
import { expectNoSiteBlamed } from '../support/faults';
import { cardSite, hang, numbered, openWorld, routes, until } from '../support/world';

const hasPrlimit = process.platform === 'linux';
const kindsOf = (crawl) => crawl.interruptions.map(({ kind }) => kind);

/** A crawl in another process, once it is well under way. */
async function crawlUnderWay(sites = () => cardSite({ replyMs: 200 }), options = {}) {
  const world = await openWorld(onTestFinished, sites, options);
  const run = startCli(world.dataDir, ['crawl', world.listFile(numbered(500)), '--json']);
  await until(() => world.log.requests.length > 100);
  const setLimit = (limit) => execFileSync('prlimit', ['--pid', String(run.child.pid), limit]);
  return { world, run, setLimit, result: async () => JSON.parse((await run.done).stdout) };
}

test('the process is stopped and continued', async () => {
  const { world, run, result } = await crawlUnderWay();
  run.child.kill('SIGSTOP');
  await sleep(6_000);
  run.child.kill('SIGCONT');
  const crawl = await result();
  expectNoSiteBlamed(expect, world, crawl, 0);
  expect(kindsOf(crawl)).toContain('stall');
});

test('the event loop stalls', async () => {
  const world = await openWorld(onTestFinished, () => cardSite({ replyMs: 300 }));
  const { done } = await world.start(numbered(100));
  await until(() => world.log.requests.length > 30);
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5_500);
  expectNoSiteBlamed(expect, world, await done, 0);
});

test.each([3_600_000, -3_600_000])(
  'the wall clock jumps by %i ms, as after a sleep that killed the connections',
  async (jumpMs) => {
    let asleep = true;
    const world = await openWorld(onTestFinished, () =>
      asleep ? routes({ [CARD_PATH]: hang }) : cardSite(),
    );
    const { done } = await world.start(numbered(80));
    await until(() => world.log.requests.filter(({ path }) => path === CARD_PATH).length === 60);
    const realNow = Date.now;
    const clock = vi.spyOn(Date, 'now').mockImplementation(() => realNow() + jumpMs);
    onTestFinished(() => clock.mockRestore());
    asleep = false;
    const crawl = await done;
    expectNoSiteBlamed(expect, world, crawl);
    expect([crawl.unprocessed, kindsOf(crawl)]).toEqual([60, ['stall']]);
  },
);

test.runIf(hasPrlimit)('file descriptors run short', async () => {
  const sites = (host) => (host.startsWith('www.') ? cardSite() : forwardingToWww(host));
  const { world, setLimit, result } = await crawlUnderWay(sites, { intervalMs: 300 });
  setLimit('--nofile=90:');
  await sleep(6_000);
  setLimit('--nofile=1024:');
  const crawl = await result();
  expectNoSiteBlamed(expect, world, crawl);
  expect(kindsOf(crawl)).toContain('resources');
});

test('local ports run out', async () => {
  const world = await openWorld(onTestFinished, () => cardSite({ replyMs: 100 }));
  const { id, done } = await world.start(numbered(300));
  await until(() => world.log.requests.length > 50);
  // Really using up the ports would starve every other test on the machine.
  const connect = vi.spyOn(Socket.prototype, 'connect').mockImplementation(function () {
    process.nextTick(() =>
      this.destroy(Object.assign(new Error('connect EADDRNOTAVAIL'), { code: 'EADDRNOTAVAIL' })),
    );
    return this;
  });
  onTestFinished(() => connect.mockRestore());
  await until(() => world.services.crawls.get(id).live.hold === 'resources');
  await sleep(2_000);
  connect.mockRestore();
  expectNoSiteBlamed(expect, world, await done, 0);
});

test.runIf(hasPrlimit)('the disk fills', async () => {
  const { world, run, setLimit, result } = await crawlUnderWay();
  setLimit('--fsize=1:');
  await until(() => run.output.stderr.includes('The disk is full. The crawl has paused'));
  expect(world.log.requests.length).toBeLessThan(1_000);
  setLimit('--fsize=unlimited:');
  const crawl = await result();
  expectNoSiteBlamed(expect, world, crawl, 0);
  expect(kindsOf(crawl)).toContain('disk-full');
});

test('the database is locked for long', async () => {
  const { world, run, result } = await crawlUnderWay();
  const other = openSqlite(world.services.folder.database).exec('BEGIN IMMEDIATE');
  await until(() => run.output.stderr.includes('locked the database. The crawl has paused'));
  other.close();
  const crawl = await result();
  expectNoSiteBlamed(expect, world, crawl, 0);
  expect(kindsOf(crawl)).toContain('database-locked');
});

test('the process is killed again and again', async () => {
  const random = seededRandom(700);
  const world = await openWorld(onTestFinished, () => cardSite({ replyMs: 30 }));
  const { crawls, db } = world.services;
  const list = world.listFile(numbered(5_000));
  let lost = 0;
  for (let kill = 0; kill < 12; kill++) {
    const run = startCli(world.dataDir, kill === 0 ? ['crawl', list] : ['resume']);
    const before = world.log.requests.length;
    // Some kills land in start-up or in a pause, and the rest in full flow.
    if (kill % 4 !== 3) await until(() => world.log.requests.length > before || run.child.exitCode !== null);
    if (kill % 4 === 2) run.child.kill('SIGINT');
    await sleep(random() * 600);
    run.child.kill('SIGKILL');
    await run.done;

    const { state, checked, unprocessed } = crawls.get();
    expect(state).not.toBe('running');
    expect(unprocessed - lost).toBeLessThanOrEqual(MAX_CLAIMED);
    expect(new Set(world.log.requests.map(({ host }) => host)).size).toBeLessThanOrEqual(
      checked + unprocessed,
    );
    lost = unprocessed;
  }
  const [crawl] = await cliJson(world.dataDir, 'resume');
  expectNoSiteBlamed(expect, world, crawl, lost);
  expect([kindsOf(crawl).includes('crash'), db.pragma('integrity_check', { simple: true })]).toEqual([
    true,
    'ok',
  ]);
});
