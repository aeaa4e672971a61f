import { execFileSync } from 'node:child_process';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { forwardingToWww } from '../../electron/demo/demo-web';
import { openSqlite } from '../../electron/store/sqlite';
import { CARD_PATH, SLOTS } from '../../shared/census/method';
import { seededRandom } from '../../electron/base/random';
import { cliJson, startCli } from '../support/cli';
import { expectNoSiteBlamed } from '../support/faults';
import { cardSite, hang, numbered, openWorld, routes, until } from '../support/world';

const hasPrlimit = process.platform === 'linux';
const kindsOf = (crawl) => crawl.interruptions.map(({ kind }) => kind);

/** A crawl in another process, which `setFault` afflicts as machine-fault.cjs says. */
async function crawlApart(sites, count, options = {}) {
  const world = await openWorld(onTestFinished, sites, options);
  const setFault = (fault) => world.file('fault.json', JSON.stringify(fault));
  const preload = `NODE_OPTIONS=--require "${resolve('test/support/machine-fault.cjs')}"`;
  const run = startCli(world.dataDir, ['crawl', world.listFile(numbered(count)), '--json'], {
    wrapper: ['env', preload, `FAULT_FILE=${setFault({})}`],
  });
  const setLimit = (limit) => execFileSync('prlimit', ['--pid', String(run.child.pid), limit]);
  return { world, run, setFault, setLimit, result: async () => JSON.parse((await run.done).stdout) };
}

async function crawlUnderWay(sites = () => cardSite({ replyMs: 200 }), options = {}) {
  const crawl = await crawlApart(sites, 500, options);
  await until(() => crawl.world.log.requests.length > 100);
  return crawl;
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

test('the process gets a twentieth of a core', async () => {
  const world = await openWorld(onTestFinished, () => cardSite({ replyMs: 3_500 }));
  const run = startCli(world.dataDir, ['crawl', world.listFile(numbered(100)), '--json']);
  await until(() => world.log.handshakes.length > 0);
  while (run.child.kill('SIGSTOP')) {
    await sleep(120);
    run.child.kill('SIGCONT');
    await sleep(6);
  }
  expectNoSiteBlamed(expect, world, JSON.parse((await run.done).stdout), 0);
});

test.each([
  ['workers', true],
  ['main thread', false],
])('a stall of the %s blames no site', async (stall, isEngineStalled) => {
  const { world, setFault, result } = await crawlUnderWay();
  setFault({ stall });
  const crawl = await result();
  expectNoSiteBlamed(expect, world, crawl, 0);
  expect(kindsOf(crawl).includes('stall')).toBe(isEngineStalled);
});

test.each([3_600_000, -3_600_000])(
  'the wall clock jumps by %i ms, as after a sleep that killed the connections',
  async (clockJumpMs) => {
    let asleep = true;
    const { world, setFault, result } = await crawlApart(
      () => (asleep ? routes({ [CARD_PATH]: hang }) : cardSite()),
      80,
    );
    await until(() => world.log.requests.filter(({ path }) => path === CARD_PATH).length === SLOTS);
    setFault({ clockJumpMs });
    asleep = false;
    const crawl = await result();
    expectNoSiteBlamed(expect, world, crawl, SLOTS);
    expect([crawl.unprocessed, kindsOf(crawl)]).toEqual([SLOTS, ['stall']]);
  },
);

test.runIf(hasPrlimit)('file descriptors run short', async () => {
  const sites = (host) => (host.startsWith('www.') ? cardSite() : forwardingToWww(host));
  const { world, setLimit, result } = await crawlUnderWay(sites, { intervalMs: 300 });
  setLimit('--nofile=90:');
  await sleep(6_000);
  setLimit('--nofile=1024:');
  const crawl = await result();
  expectNoSiteBlamed(expect, world, crawl, 3 * SLOTS);
  expect(kindsOf(crawl)).toContain('resources');
});

test('local ports run out', async () => {
  const { world, setFault, result } = await crawlUnderWay();
  setFault({ hasNoPorts: true });
  await until(() => world.app.crawls.get().live?.hold === 'resources');
  setFault({});
  expectNoSiteBlamed(expect, world, await result(), 0);
});

test.runIf(hasPrlimit)('the disk fills', async () => {
  const { world, run, setLimit, result } = await crawlUnderWay();
  setLimit('--fsize=1:');
  await until(() => run.output.stderr.includes('The disk is full. The crawl is waiting'));
  expect(world.log.requests.length).toBeLessThan(600);
  setLimit('--fsize=unlimited:');
  const crawl = await result();
  expectNoSiteBlamed(expect, world, crawl, 0);
  expect(kindsOf(crawl)).toContain('disk-full');
});

test('the database is locked for long', async () => {
  const { world, run, result } = await crawlUnderWay();
  const other = openSqlite(world.app.folder.database).exec('BEGIN IMMEDIATE');
  await until(() => run.output.stderr.includes('locked the database. The crawl is waiting'));
  other.close();
  const crawl = await result();
  expectNoSiteBlamed(expect, world, crawl, 0);
  expect(kindsOf(crawl)).toContain('database-locked');
});

test('the process is killed again and again', async () => {
  const random = seededRandom(700);
  const world = await openWorld(onTestFinished, () => cardSite({ replyMs: 30 }));
  const { db } = world;
  const { crawls } = world.app;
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
    // Those in the slots, those in line, and the results of one write.
    expect(unprocessed - lost).toBeLessThanOrEqual(5 * SLOTS);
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
