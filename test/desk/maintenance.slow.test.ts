import { randomBytes } from 'node:crypto';
import {
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  readdirSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { unzip } from '../../electron/base/zip';
import { jsonPage } from '../../electron/demo/site';
import { storedListPath } from '../../electron/lists/stored-list';
import { openApp } from '../../electron/app/app';
import { tryLock } from '../../electron/store/locks';
import { CARD_PATH } from '../../shared/census/method';
import { seededRandom } from '../../electron/base/random';
import { cliJson, runCli, startCli } from '../support/cli';
import { CARD, filesHolding, numbered, openWorld, routes, scratchFolder, until } from '../support/world';
import { openSqlite } from '../../electron/store/sqlite';

const SECRET = 'zzqsecret';

/** A store of a few MiB, so that a job lasts long enough to be cut off. */
async function openStocked() {
  const world = await openWorld(onTestFinished, (host) => {
    const bulk = randomBytes(75_000).toString('hex');
    return routes({ [CARD_PATH]: jsonPage({ ...CARD, name: host === 'gone.demo' ? SECRET : 'A', bulk }) });
  });
  await world.crawl(['gone.demo', ...numbered(20)]);
  return world;
}

function copyOf(world) {
  const dataDir = scratchFolder(onTestFinished);
  world.db.prepare('VACUUM INTO ?').run(join(dataDir, 'canvass.db'));
  for (const name of ['lists', 'keys', 'backups'])
    cpSync(join(world.dataDir, name), join(dataDir, name), { recursive: true });
  return dataDir;
}

async function killAtWork(dataDir, args, afterMs) {
  const { child, done } = startCli(dataDir, args);
  await until(() => existsSync(join(dataDir, '.canvass-scratch')) || child.exitCode !== null);
  await sleep(afterMs);
  child.kill('SIGKILL');
  await done;
}

async function backupsHolding(dataDir, needle) {
  const holding = [];
  for (const name of readdirSync(join(dataDir, 'backups')))
    if ((await unzip(readFileSync(join(dataDir, 'backups', name))))['canvass.db'].includes(needle))
      holding.push(name);
  return holding;
}

test("the user's own files in the data folder outlive a removal and a crawl", async () => {
  const world = await openStocked();
  const mine = ['scratch-notes.txt', 'scratch-drafts/idea.txt', 'lists/film.part', 'lists/paper.download'];
  for (const path of mine.map((name) => join(world.dataDir, name))) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, 'mine');
    utimesSync(path, 0, 0);
  }
  expect((await world.app.desk.removals.remove('gone.demo', { optOut: false })).problems).toEqual([]);
  await world.crawl(['a.demo']);
  expect(mine.filter((name) => existsSync(join(world.dataDir, name)))).toEqual(mine);
});

test('a removal that is killed is finished at the next start, and leaves no copy', async () => {
  const world = await openStocked();
  for (let count = 0; count < 2; count++) await world.app.backups.create();
  const random = seededRandom(13);
  for (let kill = 0; kill < 4; kill++) {
    const dataDir = copyOf(world);
    await killAtWork(dataDir, ['remove', 'gone.demo', '--yes'], random() * 400);
    expect(await cliJson(dataDir, 'lookup', 'gone.demo')).toMatchObject([
      { cards: [], isRemovalUnfinished: false },
    ]);
    expect([await backupsHolding(dataDir, SECRET), filesHolding(dataDir, SECRET)]).toEqual([[], []]);
    expect([
      readdirSync(join(dataDir, 'backups')).length,
      existsSync(join(dataDir, '.canvass-scratch')),
    ]).toEqual([2, false]);
  }
});

test('a restore that is killed leaves the old state or the new, whole', async () => {
  const world = await openStocked();
  const { path } = await world.app.backups.create();
  await world.crawl(['later.demo']);
  const random = seededRandom(14);
  for (let kill = 0; kill < 4; kill++) {
    const dataDir = copyOf(world);
    await killAtWork(dataDir, ['restore', path, '--yes'], random() * 1_200);
    const { recovered, folder, crawls, cards, close } = openApp({ dataDir });
    await recovered;
    const counts = await Promise.all(crawls.all().map(async ({ id }) => (await cards.all(id)).length));
    expect([[1, 21], [21]]).toContainEqual(counts);
    const db = openSqlite(folder.database);
    expect(db.pragma('integrity_check', { simple: true })).toBe('ok');
    db.close();
    await close();
    expect(readdirSync(dataDir, { recursive: true }).filter((name) => /scratch|\.part$/.test(name))).toEqual(
      [],
    );
  }
});

test('a removal that could not clear a backup is not called finished', async () => {
  const world = await openStocked();
  const { backups } = world.app;
  const { removals, records, cases } = world.app.desk;
  const { path } = await backups.create();
  const whole = readFileSync(path);
  truncateSync(path, 1_000);
  const caseId = cases.open(
    await cases.propose(Buffer.from('From: a@gone.demo\nDelete what you have on gone.demo.')),
  );
  expect((await removals.remove('gone.demo', { optOut: false })).problems).toHaveLength(1);
  expect((await runCli(world.dataDir, 'lookup', 'www.gone.demo')).stdout).toContain('is not finished');
  expect((await cases.get(caseId)).reply.body).toContain('We are still clearing our logs and backups');

  writeFileSync(path, whole);
  await removals.remove('other.demo', { optOut: false });
  expect([
    records.holdings('gone.demo').isRemovalUnfinished,
    await backupsHolding(world.dataDir, SECRET),
  ]).toEqual([false, []]);
});

test("a removal waits for another process's backup, and then clears it", async () => {
  const world = await openStocked();
  const backup = startCli(world.dataDir, ['backup']);
  const isLocked = () => {
    const release = tryLock(world.app.folder.maintenanceLock, 'shared');
    release?.();
    return !release;
  };
  await until(() => isLocked() || backup.child.exitCode !== null);
  const receipt = await world.app.desk.removals.remove('gone.demo', { optOut: false });
  expect([
    (await backup.done).code,
    receipt.removed.backups,
    await backupsHolding(world.dataDir, SECRET),
  ]).toEqual([0, 1, []]);
});

test('a probe from before a removal cannot be saved after it', async () => {
  const world = await openStocked();
  const { probes } = world.app;
  const earlier = await world.probe('gone.demo');
  await cliJson(world.dataDir, 'remove', 'gone.demo', '--yes', '--no-opt-out');
  expect(() => probes.save(earlier)).toThrow('was removed on request after this probe began');
  expect(probes.save(await world.probe('gone.demo'))).toBe(1);
});

test.runIf(process.platform === 'linux')(
  'a full disk gets a clear error, and costs no domain list',
  async () => {
    const world = await openWorld(onTestFinished, {});
    const { id, done } = await world.start(numbered(100_000));
    world.app.crawls.pause(id);
    const list = storedListPath(world.app.folder.lists, (await done).list.selectedSha256);
    const [whole, { path }] = [readFileSync(list), await world.app.backups.create()];

    for (const [limit, ...args] of [
      [1_000_000, 'restore', path, '--yes'],
      [100_000, 'backup'],
    ]) {
      const { code, stderr } = await startCli(world.dataDir, args, {
        wrapper: ['prlimit', `--fsize=${limit}`],
      }).done;
      expect([code, stderr]).toEqual([1, 'canvass: The disk is full. Free some space and try again.\n']);
    }
    expect([readFileSync(list).equals(whole), world.app.backups.all().length]).toEqual([true, 1]);
  },
);

test('a domain list that was cut is named by the doctor, kept out of a backup, and fixed by a restore', async () => {
  const world = await openWorld(onTestFinished, {});
  const { list } = await world.crawl(numbered(5));
  const { path } = await world.app.backups.create();
  truncateSync(storedListPath(world.app.folder.lists, list.selectedSha256), 20);

  for (const command of [['doctor'], ['backup', join(world.scratch, 'b.zip')]]) {
    const { code, stdout, stderr } = await runCli(world.dataDir, ...command);
    expect([code, stdout + stderr]).toEqual([1, expect.stringContaining('does not match its hash')]);
  }
  expect(Object.keys(await unzip(readFileSync(join(world.scratch, 'b.zip')))).join()).not.toContain('lists/');
  await world.app.backups.restore(path);
  expect((await runCli(world.dataDir, 'doctor')).stdout).toContain('1 list, unchanged');
});

test('a look-up in a mistyped data folder does not pass for an answer about the crawl', async () => {
  const world = await openWorld(onTestFinished, {});
  await world.crawl(['a.demo']);
  const shownIn = async (dataDir) => (await runCli(dataDir, 'lookup', 'a.demo')).stdout;
  expect(await shownIn(join(world.scratch, 'typo'))).toContain('This data folder holds no crawl.');
  expect(await shownIn(world.dataDir)).toContain('No result is stored for a domain without a card');
});
