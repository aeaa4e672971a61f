import { generateKeyPairSync } from 'node:crypto';
import { expect, onTestFinished, test } from 'vitest';
import { openApp } from '../../electron/app/app';
import { cliJson, runCli } from '../support/cli';
import { IDENTITY, cardSite, numbered, openWorld, scratchFolder, until } from '../support/world';

const openSlowWorld = () =>
  openWorld(onTestFinished, (host) => cardSite({ replyMs: host.startsWith('site') ? 200 : 0 }));

function openElsewhere(world) {
  const app = openApp({ dataDir: scratchFolder(onTestFinished), pinned: world.settings });
  onTestFinished(app.close);
  return app;
}

/** Backs up a crawl when it has begun, and leaves it paused. */
async function backUpMidway(world, { isRunning = false } = {}) {
  const { crawls, backups } = world.app;
  const { id, done } = await world.start(numbered(600));
  await until(() => crawls.get(id).checked > 0);
  if (!isRunning) await crawls.stop(id);
  const { path } = await backups.create();
  crawls.pause(id);
  await done;
  return path;
}

const keyOf = (app) => app.settings.identities.credentials().key.id;

test("the backup's key wins over one that never signed, and loses to one that did", async () => {
  const world = await openSlowWorld();
  await world.crawl(['a.demo']);
  const { path } = await world.app.backups.create();
  const [fresh, used] = [openElsewhere(world), openElsewhere(world)];
  for (const { settings } of [fresh, used]) settings.identities.set(IDENTITY);
  await fresh.doctor();
  await used.probes.run('b.demo');
  const usedKey = keyOf(used);

  expect((await fresh.backups.restore(path)).notes).toEqual([
    expect.stringContaining('replaces one that was never used'),
  ]);
  expect(fresh.settings.identities.directory()).toEqual(world.app.settings.identities.directory());
  expect((await used.backups.restore(path)).notes).toEqual([expect.stringContaining('only as a past key')]);
  expect([keyOf(fresh), keyOf(used)]).toEqual([keyOf(world.app), usedKey]);
});

test('a key from a command signs again once its command is given', async () => {
  const world = await openSlowWorld();
  const pem = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });
  const command = `cat ${world.file('key.pem', pem)}`;
  const published = world.app.settings.identities.keys.census.rotate(command);
  const elsewhere = openElsewhere(world);
  const { notes } = await elsewhere.backups.restore((await world.app.backups.create()).path);
  expect([notes, keyOf(elsewhere) === published.id]).toEqual([
    [expect.stringContaining('--key-command')],
    false,
  ]);
  expect(elsewhere.settings.identities.keys.census.rotate(command)).toMatchObject({
    id: published.id,
    nonceSecret: published.nonceSecret,
  });
});

test("a restored crawl resumes only on the operator's word", async () => {
  const world = await openSlowWorld();
  const elsewhere = openElsewhere(world);
  await elsewhere.backups.restore(await backUpMidway(world));
  const sent = world.log.requests.length;
  for (const [code, ...command] of [
    [1, 'resume'],
    [3, 'crawl', '--unattended', world.listFile(['a.demo'])],
  ])
    expect(await runCli(elsewhere.folder.root, ...command)).toMatchObject({
      code,
      stderr: expect.stringContaining('--not-resumed-elsewhere'),
    });
  expect(world.log.requests.length).toBe(sent);
  expect(await cliJson(elsewhere.folder.root, 'resume', '--not-resumed-elsewhere')).toMatchObject([
    { checked: 600, isRestored: false },
  ]);
  expect(world.repeatedUrls()).toBe(0);
});

test('a crawl that was running in its backup asks nothing more elsewhere, and reports no crash', async () => {
  const world = await openSlowWorld();
  const elsewhere = openElsewhere(world);
  await elsewhere.backups.restore(await backUpMidway(world, { isRunning: true }));
  const sent = world.log.requests.length;
  const { checked, unprocessed, interruptions } = await (await elsewhere.crawls.resume(1)).done;
  expect([checked + unprocessed, world.log.requests.length]).toEqual([600, sent]);
  expect(interruptions.map(({ kind }) => kind).filter((kind) => /crash|restore/.test(kind))).toEqual([
    'restore',
  ]);
});

test.for([false, true])(
  'a crawl that went on keeps its results, and a preview names what goes (running: %s)',
  async (isRunning) => {
    const world = await openSlowWorld();
    const { crawls, cards, backups, probes } = world.app;
    await world.crawl(['first.demo']);
    const path = await backUpMidway(world, { isRunning });
    crawls.delete(1);
    const finished = await (await crawls.resume(2)).done;
    await world.crawl(['later.demo']);
    probes.save(await world.probe('probed.demo'));

    const [preview] = await cliJson(world.dataDir, 'restore', path, '--dry-run');
    expect(preview).toMatchObject({
      lost: [expect.stringMatching(/^Crawl 3, .* 1 card$/), '1 saved probe'],
      notes: [expect.stringContaining('to 600 domains, and keeps those results')],
    });
    expect([crawls.all().map(({ id }) => id), backups.all().length]).toEqual([[3, 2], 1]);

    expect(await backups.restore(path)).toMatchObject(preview);
    expect(crawls.all()).toMatchObject([finished, { id: 1 }]);
    expect([(await cards.all(2, 'agent')).length, (await cards.all(1, 'agent')).length]).toEqual([600, 1]);
  },
);
