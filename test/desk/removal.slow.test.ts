import { copyFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { unzip } from '../../electron/base/zip';
import { jsonPage } from '../../electron/demo/site';
import { openApp } from '../../electron/app/app';
import { CARD_PATH } from '../../shared/census/method';
import { cliJson, runCli } from '../support/cli';
import { cardSite, filesHolding, numbered, openWorld, routes, until } from '../support/world';

const SECRET = 'zzqsecret';
const talkative = routes({
  [CARD_PATH]: jsonPage(
    {
      name: SECRET,
      description: `${SECRET} `.repeat(3_000),
      provider: { organization: SECRET },
      capabilities: { streaming: true, [SECRET]: true },
      supportedInterfaces: [{ protocolBinding: SECRET }],
      securitySchemes: { a: { type: 'http', scheme: SECRET } },
      skills: [{ name: SECRET }],
    },
    { ETag: SECRET, 'Cache-Control': `max-age=5, ${SECRET}`, 'Content-Type': `application/${SECRET}` },
  ),
});
const sites = (host) =>
  host.endsWith('gone.demo') && host !== 'notgone.demo'
    ? talkative
    : cardSite({ replyMs: host.startsWith('site') ? 400 : 0 });
const inBackup = async (path, needle) =>
  Object.values(await unzip(readFileSync(path))).some((bytes) => bytes.includes(needle));

test('the content leaves every byte of the data folder, also during a crawl, and totals stay', async () => {
  const world = await openWorld(onTestFinished, sites);
  const { db } = world;
  const { crawls, cards } = world.app;
  await world.crawl(['gone.demo', 'notgone.demo']);
  await world.crawl(['kept.demo', 'shop.gone.demo', 'gone.demo']);
  await cliJson(world.dataDir, 'probe', 'gone.demo', '--save');
  const [backup] = await cliJson(world.dataDir, 'backup');
  const renamed = join(world.dataDir, 'old copy.bak');
  copyFileSync(backup.path, renamed);
  const totals = crawls.all().map((crawl) => crawl.totals);
  expect(await inBackup(backup.path, SECRET)).toBe(true);

  const preview = await runCli(world.dataDir, 'remove', 'https://www.gone.demo/');
  expect([preview.code, preview.stdout, (await cards.all(2, 'shop.gone.demo')).length]).toEqual([
    1,
    expect.stringContaining('shop.gone.demo, crawl 2'),
    1,
  ]);

  const running = await world.start([...numbered(600), 'gone.demo']);
  await until(() => world.log.requests.length > 80);
  const [receipt] = await cliJson(world.dataDir, 'remove', 'gone.demo', '--yes');
  expect(receipt).toMatchObject({
    removed: { cards: 3, probes: 1, backups: 2 },
    problems: [],
    optOut: { name: 'gone.demo' },
  });
  expect(receipt.remains).toEqual([
    'the opt-out list',
    "the opt-out list's history",
    expect.stringContaining('domain list'),
  ]);
  expect(filesHolding(world.dataDir, SECRET)).toEqual([]);
  expect(await Promise.all([backup.path, renamed].map((path) => inBackup(path, SECRET)))).toEqual([
    false,
    false,
  ]);

  expect((await running.done).totals).toContainEqual({
    range: '1-1000',
    outcome: 'opted-out',
    detail: null,
    count: 1,
  });
  expect(
    crawls
      .all()
      .slice(1)
      .map((crawl) => crawl.totals),
  ).toEqual(totals);
  expect((await cards.all(1, 'test')).map(({ card }) => card.domain)).toEqual(['notgone.demo']);
  expect(
    db
      .prepare(
        'SELECT DISTINCT rank_range, rank, skills, capabilities, bindings, security_schemes FROM cards WHERE domain IS NULL',
      )
      .all(),
  ).toEqual([
    {
      rank_range: '1-1000',
      rank: null,
      skills: 1,
      capabilities: '{"streaming":true,"other":true}',
      bindings: '["other"]',
      security_schemes: '["http:other"]',
    },
  ]);
});

test('without an opt-out, only the domain list keeps the name', async () => {
  const world = await openWorld(onTestFinished, sites);
  const { list } = await world.crawl(['gone.demo']);
  await cliJson(world.dataDir, 'remove', 'gone.demo', '--yes', '--no-opt-out');
  expect(filesHolding(world.dataDir, 'gone.demo')).toEqual([`lists/${list.selectedSha256}.csv`]);
});

test('a restore revives no removed card, and drops no newer opt-out, case or key', async () => {
  const world = await openWorld(onTestFinished, sites);
  const { crawls, cards, backups } = world.app;
  const { optOuts, cases, removals } = world.app.desk;
  const { identities } = world.app.settings;
  await world.crawl(['gone.demo', 'kept.demo']);
  optOuts.add([{ entry: 'old.demo' }, { entry: 'lifted.demo' }]);
  const outside = (await backups.create(join(world.scratch, 'outside.zip'))).path;

  await removals.remove('gone.demo', { optOut: false });
  optOuts.add([{ entry: 'new.demo' }]);
  optOuts.delete(['lifted.demo']);
  cases.open(await cases.propose(Buffer.from('Please stop crawling new.demo')));
  const { id: newKey } = identities.keys.census.rotate();
  crawls.delete(1);

  const [report] = await cliJson(world.dataDir, 'restore', outside, '--yes');
  expect([report.crawls, report.cardsKeptRemoved, existsSync(report.safetyBackup)]).toEqual([1, 1, true]);
  expect((await cards.all(1, 'agent')).map(({ card }) => card.domain)).toEqual(['kept.demo']);
  expect(optOuts.all().map(({ name }) => name)).toEqual(['new.demo', 'old.demo']);
  expect([cases.all().length, identities.credentials().key.id, filesHolding(world.dataDir, SECRET)]).toEqual([
    1,
    newKey,
    [],
  ]);

  const elsewhere = openApp({ dataDir: join(world.scratch, 'elsewhere') });
  onTestFinished(elsewhere.close);
  await elsewhere.backups.restore(report.safetyBackup);
  expect([
    elsewhere.settings.identities.credentials().key.id,
    elsewhere.desk.optOuts.covering('new.demo')?.name,
    (await elsewhere.desk.cases.get(1)).kind,
  ]).toEqual([newKey, 'new.demo', 'unsorted']);
});

test('a damaged backup is refused before anything changes', async () => {
  const world = await openWorld(onTestFinished, sites);
  const { backups, crawls } = world.app;
  const whole = readFileSync((await backups.create(join(world.scratch, 'b.zip'))).path);
  await world.crawl(['kept.demo']);
  const flipped = Buffer.from(whole);
  flipped[whole.length >> 1] ^= 0x55;
  for (const bytes of [whole.subarray(0, -100), flipped, Buffer.from('no zip')]) {
    writeFileSync(join(world.scratch, 'bad.zip'), bytes);
    await expect(backups.restore(join(world.scratch, 'bad.zip'))).rejects.toThrow(
      /damaged.*Nothing was changed/,
    );
  }
  expect([crawls.all().length, backups.all()]).toEqual([1, []]);
});
