// Data folders as people really treat them.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  readdirSync,
  renameSync,
  rmSync,
  writeFileSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test } from 'vitest';
import { unzip } from '../../electron/base/zip';
import { Host } from '../../electron/api/host';
import { openApp } from '../../electron/app/app';
import { seededRandom } from '../../electron/base/random';
import { openDataFolder } from '../../electron/store/data-folder';
import { asProblem } from '../../electron/store/sqlite';
import { cliJson, runCli, startCli } from '../support/cli';
import { canIsolate } from '../support/namespace';
import { IDENTITY, cardSite, numbered, openWorld, scratchFolder, until } from '../support/world';

const freshPath = () => join(scratchFolder(onTestFinished), 'data');
const machineOf = async (app) => JSON.parse(await app.desk.files.export()).content.from;

function open(dataDir, pinned = {}) {
  const app = openApp({ dataDir, pinned });
  onTestFinished(app.close);
  return app;
}

/** A closed folder with a finished crawl, a paused one, an opt-out, a removal and a backup. */
async function stockedFolder() {
  const world = await openWorld(onTestFinished, () => cardSite());
  const { crawls, desk, backups, settings } = world.app;
  await world.crawl(['a.demo', 'gone.demo']);
  await desk.removals.remove('gone.demo', { optOut: true });
  const { id, done } = await world.start(numbered(5));
  crawls.pause(id);
  await done;
  await backups.create();
  const known = { machine: await machineOf(world.app), key: settings.identities.credentials().key.id };
  await world.app.close();
  world.db.close();
  return { ...world, ...known };
}

describe('switching to another folder', () => {
  async function switchFolder(contents) {
    const [world, target] = [await stockedFolder(), freshPath()];
    const host = new Host({ dataDir: world.dataDir });
    onTestFinished(() => host.close());
    await host.switchTo(target, contents);
    return { world, target, app: host.own.app };
  }

  test('a folder that is moved by hand is the same machine, and its crawl resumes', async () => {
    const [world, target] = [await stockedFolder(), freshPath()];
    renameSync(world.dataDir, target);
    const app = open(target);
    expect([await machineOf(app), app.backups.all().length]).toEqual([world.machine, 1]);
    expect((await (await app.crawls.resume(2)).done).runs.at(-1).keyId).toBe(world.key);
  });

  test('a folder whose data an earlier release moved is refused, with the new place named', async () => {
    const { dataDir } = await stockedFolder();
    writeFileSync(join(dataDir, 'canvass-moved-to.txt'), '/mnt/census\n');
    expect(await runCli(dataDir, 'status')).toMatchObject({
      stderr: expect.stringContaining('was moved to /mnt/census'),
    });
  });

  test("a fresh start in a folder that has an identity still knows the old machine's keys", async () => {
    const [world, target] = [await stockedFolder(), freshPath()];
    await open(target).settings.identities.set(IDENTITY);
    const host = new Host({ dataDir: world.dataDir });
    onTestFinished(() => host.close());
    await host.switchTo(target, 'essentials');
    const [{ headers, host: site }] = world.log.requests;
    const lines = Object.entries(headers).map((pair) => pair.join(': '));
    const logged = { headers: lines.join('\n'), host: site, time: new Date().toISOString() };
    expect(await host.own.app.desk.signatureChecks.check(logged)).toMatchObject({ verdict: 'ours' });
  });

  test('can start a fresh one with the opt-outs, removals and identity', async () => {
    const { world, app } = await switchFolder('essentials');
    expect([
      app.crawls.all(),
      app.desk.optOuts.entryFor('gone.demo'),
      app.desk.team.removalOf('gone.demo').name,
    ]).toEqual([[], 'gone.demo', 'gone.demo']);
    expect(app.desk.team.colleagues()).toMatchObject([{ uid: world.machine }]);
    expect(app.settings.identities.credentials()).toMatchObject({
      identity: IDENTITY,
      key: { id: world.key },
    });
  });
});

test('a chosen folder whose drive is away is named, and not made anew', async () => {
  const [config, missing] = [scratchFolder(onTestFinished), freshPath()];
  const env = { ...process.env, XDG_CONFIG_HOME: config, CANVASS_DATA_DIR: '' };
  await promisify(execFile)('sh', [
    '-c',
    'mkdir "$0/canvass" && echo "$1" > "$0/canvass/data-folder.txt"',
    config,
    missing,
  ]);
  await expect(
    promisify(execFile)(process.execPath, ['dist/cli.js', 'optout', 'list'], { env }),
  ).rejects.toThrow(`The data folder ${missing} is missing`);
  expect(existsSync(missing)).toBe(false);
});

describe('lost keys', () => {
  test('stop the signing until a restore, and our past requests stay ours', async () => {
    const world = await stockedFolder();
    rmSync(join(world.dataDir, 'keys'), { recursive: true });
    const sent = world.log.requests.length;
    for (const command of [['probe', 'b.demo'], ['resume'], ['identity', 'directory']])
      expect(await runCli(world.dataDir, ...command)).toMatchObject({
        code: 1,
        stderr: expect.stringMatching(/key .* is missing .* restore a backup.* rotate/),
      });
    expect(world.log.requests).toHaveLength(sent);

    const { desk, backups, settings } = open(world.dataDir);
    const [{ host, headers }] = world.log.requests;
    const answer = await desk.signatureChecks.check({
      host,
      headers: JSON.stringify(headers),
      time: new Date().toISOString(),
    });
    expect(answer.verdict).toBe('ours');
    await backups.restore(backups.all()[0].path);
    expect(settings.identities.credentials().key.id).toBe(world.key);
  });

  test('do not bring a key that was rotated away back into use', async () => {
    const world = await stockedFolder();
    const { settings, backups, folder } = open(world.dataDir);
    settings.identities.keys.census.rotate();
    rmSync(folder.keys, { recursive: true });
    expect((await backups.restore(backups.all()[0].path)).notes).toContainEqual(
      expect.stringContaining('which was lost'),
    );
    expect(settings.identities.credentials().key.id).not.toBe(world.key);
  });

  test.each(['the folder', 'the private half'])(
    'can be replaced on purpose, or restored, if %s is gone',
    async (what) => {
      const world = await stockedFolder();
      const lose = () =>
        rmSync(join(world.dataDir, 'keys', what === 'the folder' ? '' : `census-${world.key}.pem`), {
          recursive: true,
        });
      lose();
      const { settings, backups } = open(world.dataDir);
      await backups.restore(backups.all()[0].path);
      expect(settings.identities.missingKeys()).toEqual([]);
      lose();
      expect(settings.identities.missingKeys()).toMatchObject([{ purpose: 'census' }]);
      const { id } = settings.identities.keys.census.rotate();
      expect(settings.identities.credentials().key.id).toBe(id);
    },
  );
});

test('a copy is another machine and asks before it resumes, and a moved folder is neither', async () => {
  const [world, copy, moved, otherDisk] = [await stockedFolder(), freshPath(), freshPath(), freshPath()];
  cpSync(world.dataDir, copy, { recursive: true });
  expect(await runCli(copy, 'resume')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--not-resumed-elsewhere'),
  });
  expect(await machineOf(open(copy))).not.toBe(world.machine);

  renameSync(world.dataDir, moved);
  expect(await cliJson(moved, 'resume')).toMatchObject([{ state: 'finished' }]);
  cpSync(moved, otherDisk, { recursive: true });
  rmSync(moved, { recursive: true });
  expect([await machineOf(open(otherDisk)), world.repeatedUrls()]).toEqual([world.machine, 0]);
});

test("a removal clears linked backups and a sync tool's copies of them, and names what it cannot clear", async () => {
  const world = await stockedFolder();
  const [backups, synced] = [join(world.dataDir, 'backups'), freshPath()];
  renameSync(backups, synced);
  symlinkSync(synced, backups);
  const [name] = readdirSync(synced);
  cpSync(join(synced, name), join(synced, name.replace('.zip', ' (conflicted copy).zip')));
  const stray = join(world.dataDir, 'canvass (conflicted copy).db');
  cpSync(join(world.dataDir, 'canvass.db'), stray);
  const { removals } = open(world.dataDir).desk;
  expect(await removals.remove('a.demo', { optOut: false })).toMatchObject({
    removed: { backups: 2 },
    problems: [expect.stringContaining(stray)],
  });
  const holdsCard = async (each) =>
    (await unzip(readFileSync(join(synced, each))))['canvass.db'].includes('Test agent');
  expect(await Promise.all(readdirSync(synced).map(holdsCard))).toEqual([false, false]);

  rmSync(stray);
  renameSync(synced, `${synced}-away`);
  expect((await removals.remove('a.demo', { optOut: false })).problems).toEqual([
    expect.stringContaining(backups),
  ]);
});

test('in a folder that already exists, all that Canvass creates is private, as is an upgraded database', async () => {
  const world = await openWorld(onTestFinished, () => cardSite());
  const [dataDir, upgraded] = [freshPath(), freshPath()];
  mkdirSync(dataDir, { mode: 0o755 });
  const { settings, crawls, lists, backups } = open(dataDir, world.settings);
  settings.identities.set(IDENTITY);
  await (
    await crawls.start(await lists.read({ kind: 'file', path: world.listFile(['a.demo']) }, {}))
  ).done;
  await backups.restore((await backups.create()).path);
  expect(
    readdirSync(dataDir, { recursive: true }).filter((name) => statSync(join(dataDir, name)).mode & 0o077),
  ).toEqual([]);

  cpSync('test/fixtures/format-9/data', upgraded, { recursive: true });
  chmodSync(join(upgraded, 'canvass.db'), 0o644);
  expect(statSync(open(upgraded).folder.database).mode & 0o077).toBe(0);
});

test.skipIf(!canIsolate('true')).each(['format-4', 'format-9'])(
  'a read-only folder of %s can be read, and refuses changes',
  async (format) => {
    const [dataDir, out] = [freshPath(), scratchFolder(onTestFinished)];
    cpSync(resolve('test/fixtures', format, 'data'), dataDir, { recursive: true });
    const wrapper = ['unshare', '-rm', 'sh', '-c', 'mount --bind -o ro "$0" "$0" && exec "$@"', dataDir];
    const run = (...args) => startCli(dataDir, args, { wrapper }).done;
    for (const command of [
      ['status'],
      ['cards', '1'],
      ['lookup', 'shop.demo'],
      ['sql', 'SELECT 1'],
      ['report', '1', '--out', out],
      ['backup', join(out, 'b.zip')],
    ])
      expect([command, (await run(...command)).code]).toEqual([command, 0]);
    for (const command of [
      ['optout', 'add', 'new.demo'],
      ['remove', 'shop.demo', '--yes', '--no-opt-out'],
      ['restore', join(out, 'b.zip'), '--yes'],
    ])
      expect(await run(...command)).toMatchObject({
        code: 1,
        stderr: expect.stringContaining('The data folder is read-only'),
      });
  },
);

test('a backup after a crash loses only what the crash did', async () => {
  const world = await openWorld(onTestFinished, () => cardSite({ replyMs: 100 }));
  const run = startCli(world.dataDir, ['crawl', world.listFile(numbered(900))]);
  await until(() => world.log.requests.length > 100);
  run.child.kill('SIGKILL');
  await run.done;
  const { unprocessed } = world.app.crawls.get();
  const { backups, crawls } = open(freshPath(), world.settings);
  await backups.restore((await world.app.backups.create()).path);
  const crawl = await (await crawls.resume(1, { notResumedElsewhere: true })).done;
  expect([crawl.checked, crawl.unprocessed, world.repeatedUrls()]).toEqual([
    900 - unprocessed,
    unprocessed,
    0,
  ]);
});

test('a restore leaves a whole list in place, and crawls and editions keep their IDs', async () => {
  const [world, other] = [await stockedFolder(), await stockedFolder()];
  const [from, to] = [open(world.dataDir), open(other.dataDir)];
  const [{ edition }] = await Promise.all(
    [from, to].map(async ({ reports }) => reports.edition(await reports.createEdition(1, false))),
  );
  const inodes = () => readdirSync(to.folder.lists).map((name) => statSync(join(to.folder.lists, name)).ino);
  const before = inodes();
  const { notes } = await to.backups.restore((await from.backups.create()).path);
  expect(notes).toContainEqual(expect.stringContaining(`Its permanent ID stays ${edition.uid}`));
  const { edition: restored } = to.reports.edition(edition.uid);
  expect([restored.id, restored.crawlUid, to.crawls.get(1).uid, inodes()]).toEqual([
    2,
    from.crawls.get(1).uid,
    from.crawls.get(1).uid,
    before,
  ]);
  expect(String((await to.reports.filesOf(edition.uid))['citation.bib'])).toContain(edition.uid);
});

test('a resumed crawl keeps its settings, but for those that were changed since', async () => {
  const world = await stockedFolder();
  const first = open(world.dataDir, { originIntervalMs: 7 });
  const { done } = await first.crawls.resume(2);
  first.crawls.pause(2);
  await done;
  const { settings } = open(world.dataDir);
  const allowNets = [...world.settings.allowNets, '127.1.0.0/24'];
  settings.setNetwork({ ...settings.network(), allowNets });
  const [crawl] = await cliJson(world.dataDir, 'resume');
  expect(crawl.runs.at(-1).network).toMatchObject({ originIntervalMs: 7, allowNets });
});

test('an I/O error is explained', () => {
  expect(
    asProblem(Object.assign(new Error('disk I/O error'), { code: 'SQLITE_IOERR_READ' })).message,
  ).toContain('drive is connected');
});

test('a move that is killed, or that fills the disk, leaves one whole folder in use', async () => {
  const world = await stockedFolder();
  const random = seededRandom(22);
  for (const fault of ['kill', 'kill', 'kill', 'kill', 'full', 'full']) {
    const [dataDir, target] = [freshPath(), freshPath()];
    cpSync(world.dataDir, dataDir, { recursive: true });
    const limit = `--fsize=${fault === 'full' ? 40_000 + Math.floor(random() * 100_000) : 'unlimited'}`;
    const job = `import('node:worker_threads').then(async ({ Worker }) => {
      const { createBirpc } = await import('birpc');
      const worker = new Worker('./dist/maintenance-worker.cjs');
      const maintenance = createBirpc({}, { post: (data) => worker.postMessage(data), on: (listener) => worker.on('message', listener) });
      await maintenance.move(...JSON.parse(process.argv[1])).finally(() => process.exit());
    })`;
    const child = spawn('prlimit', [
      limit,
      process.execPath,
      '-e',
      job,
      JSON.stringify([openDataFolder(dataDir), target]),
    ]);
    const exited = once(child, 'exit');
    if (fault === 'kill') {
      await until(() => existsSync(target) || child.exitCode !== null);
      await sleep(random() * 30);
      child.kill('SIGKILL');
    }
    await exited;
    const { crawls, desk, settings, recovered, backups } = open(dataDir);
    await recovered;
    expect([
      crawls.all().length,
      desk.optOuts.all().length,
      backups.all().length,
      settings.identities.credentials().key.id,
    ]).toEqual([2, 1, 1, world.key]);
  }
});
