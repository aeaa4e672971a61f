import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openApp } from '../../electron/app/app';
import { sha256Of } from '../../electron/base/hashes';
import { jsonPage } from '../../electron/demo/site';
import { openSqlite } from '../../electron/store/sqlite';
import { CARD_PATH } from '../../shared/census/method';
import { cliJson, runCli } from '../support/cli';
import { CARD, IDENTITY, filesHolding, openWorld, routes, scratchFolder } from '../support/world';

const secretOf = (host) => `zzq${host.split('.')[0]}`;

function openSupport(dataDir = scratchFolder(onTestFinished)) {
  const app = openApp({ dataDir });
  onTestFinished(app.close);
  return app;
}

async function openLab() {
  const world = await openWorld(onTestFinished, (host) =>
    routes({ [CARD_PATH]: jsonPage({ ...CARD, name: secretOf(host) }) }),
  );
  await world.crawl(['gone.demo', 'kept.demo']);
  return world;
}

const pass = async (from, to, name?) =>
  to.desk.files.import(Buffer.from(await from.desk.files.export(name)), false);
const openCase = async (cases, kind, domain = 'gone.demo') =>
  cases.open({ ...(await cases.propose(Buffer.from('A request.'))), kind, domains: [domain] });
const domainsIn = async (app, crawlId) => (await app.cards.all(crawlId)).map(({ card }) => card.domain);

test('a removal erases on another machine, also what that fetched since, and only once', async () => {
  const [lab, support] = [await openLab(), openSupport()];
  await lab.app.backups.create();
  await support.desk.removals.remove('gone.demo', { optOut: false });
  await lab.crawl(['gone.demo']);
  const file = lab.file('desk.json', await support.desk.files.export('Support'));

  expect((await runCli(lab.dataDir, 'desk', 'import', file, '--dry-run')).stdout).toMatch(
    /Remove permanently +gone.demo: 2 stored cards/,
  );
  expect(await domainsIn(lab.app, 2)).toEqual(['gone.demo']);
  expect(await cliJson(lab.dataDir, 'desk', 'import', file)).toMatchObject([
    { from: 'Support', receipts: [{ name: 'gone.demo', removed: { cards: 2, backups: 1 }, awaits: [] }] },
  ]);
  expect([await domainsIn(lab.app, 1), filesHolding(lab.dataDir, secretOf('gone.demo'))]).toEqual([
    ['kept.demo'],
    [],
  ]);

  await lab.crawl(['gone.demo']);
  expect(await cliJson(lab.dataDir, 'desk', 'import', file)).toMatchObject([{ removals: { count: 0 } }]);
  expect(await domainsIn(lab.app, 3)).toEqual(['gone.demo']);
});

test('the file holds no secret, no card, no email, and no name that is not opted out', async () => {
  const { app } = await openLab();
  const { cases, removals, optOuts, files } = app.desk;
  cases.open(await cases.propose(Buffer.from('From: ops@gone.demo\nDelete zzqmail.')));
  await removals.remove('gone.demo', { optOut: true });
  optOuts.delete(['gone.demo']);
  optOuts.add([{ entry: 'quiet.demo' }]);
  const { nonceSecret, privateKey } = app.settings.identities.keys.census.current();
  const text = await files.export();
  const needles = [
    'quiet.demo',
    'gone.demo',
    'kept.demo',
    'zzq',
    nonceSecret,
    privateKey.export({ format: 'jwk' }).d,
  ];
  expect(needles.filter((needle) => text.includes(needle))).toEqual(['quiet.demo']);
});

test('a damaged file changes nothing, and one that mail has rewrapped is read', async () => {
  const [support, lab] = [openSupport(), openSupport()];
  support.desk.optOuts.add([{ entry: 'quiet.demo' }]);
  const text = await support.desk.files.export();
  for (const bad of [
    text.slice(0, -20),
    text.replace('quiet', 'quite'),
    'quiet.demo',
    '',
    text.replace('"canvassDesk": 2', '"canvassDesk": 3'),
  ])
    await expect(lab.desk.files.import(Buffer.from(bad), false)).rejects.toThrow('Nothing was changed');
  expect([lab.desk.optOuts.all(), lab.desk.team.colleagues()]).toEqual([[], []]);
  await lab.desk.files.import(Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le'), false);
  expect(lab.desk.optOuts.entryFor('www.quiet.demo')).toBe('quiet.demo');
});

test('a reply speaks only of the machines that have confirmed', async () => {
  const [{ app: lab }, support, third] = [await openLab(), openSupport(), openSupport()];
  const { cases, removals } = support.desk;
  const id = await openCase(cases, 'removal');
  const reply = async () => (await cases.get(id)).reply.body;
  expect(await reply()).toContain('holds no card for gone.demo. We have not yet checked our other systems');

  await pass(lab, third);
  await pass(third, support);
  expect((await removals.remove('gone.demo', { optOut: true })).awaits).toHaveLength(2);
  expect(await reply()).toMatch(
    /The removal is not yet finished on all our systems[^]*not yet confirmed that all our systems have it/,
  );
  expect(await reply()).not.toMatch(/We hold no|never stored|deleted|no more requests/);

  await pass(support, lab);
  await pass(lab, support);
  expect(await reply()).toContain(
    'deleted stored copies of the Agent Card of gone.demo. The removal is not yet finished',
  );

  await pass(lab, third);
  await pass(third, support);
  expect(await reply()).toMatch(
    /deleted every stored copy of the Agent Card of gone.demo. All our systems have applied that removal[^]*gets no more requests from us/,
  );
});

test('a removal made outside a case is in it, and in the reply to a later one', async () => {
  const { cases, removals, team } = (await openLab()).app.desk;
  team.declareOnlyMachine(true);
  const open = async () => await openCase(cases, 'removal');
  const before = await open();
  await removals.remove('gone.demo', { optOut: true });
  expect((await cases.get(before)).history.map(({ action }) => action)).toEqual(['opened', 'removed']);
  for (const id of [before, await open()]) {
    expect((await cases.get(id)).reply.body.match(/we deleted every stored copy/g)).toHaveLength(1);
    expect((await cases.get(id)).reply.body).not.toContain('never stored');
    expect((await cases.get(id)).reply.body.includes('does not cover anything stored since')).toBe(
      id !== before,
    );
  }
});

test("a colleague's request is ours, under their machine's name", async () => {
  const [world, support] = [await openLab(), openSupport()];
  const logged = ({ host, headers }, more = {}) =>
    support.desk.signatureChecks.check({
      headers: JSON.stringify(headers),
      host,
      time: new Date().toISOString(),
      ...more,
    });
  const [early] = world.log.requests;
  world.app.settings.identities.keys.census.rotate();
  await pass(world.app, support, 'Lab');
  expect(await logged(early)).toMatchObject({
    verdict: 'ours',
    explanation: expect.stringContaining('Our machine Lab signed'),
  });
  expect((await logged(early, { time: '2030-01-01T00:00:00Z' })).verdict).toBe('replayed');
  expect(await logged(early, { host: 'elsewhere.demo' })).toMatchObject({
    verdict: 'not-ours',
    explanation: expect.stringContaining('copied'),
  });

  world.app.settings.identities.keys.census.rotate();
  await world.probe('late.demo');
  // A second later, since a signature's time has no finer grain.
  const late = structuredClone({ host: 'late.demo', headers: world.log.requests.at(-1).headers });
  late.headers['signature-input'] = late.headers['signature-input'].replace(
    /(?<=created=)\d+/,
    (time) => Number(time) + 1,
  );
  expect((await logged(late)).verdict).toBe('cannot-tell');
});

test('a denial is withdrawn from the reply when new keys arrive', async () => {
  const [lab, support] = [await openLab(), openSupport()];
  const { cases, signatureChecks } = support.desk;
  const id = await openCase(cases, 'identity-spoofing');
  const check = () =>
    signatureChecks.check({ headers: JSON.stringify(lab.log.requests[0].headers), host: '', time: '' }, id);
  // Without a colleague's keys, nothing can be denied.
  expect((await check()).verdict).toBe('cannot-tell');
  support.settings.identities.set(IDENTITY);
  expect((await check()).verdict).toBe('cannot-tell');
  await pass(openSupport(), support);
  await check();
  expect((await cases.get(id)).reply.body).toContain('does not match any signing key');
  await pass(lab.app, support);
  expect((await cases.get(id)).reply.body).toContain('We still need to check it against the latest keys');
});

test("a repeated request outlives a colleague's earlier deletion", async () => {
  const [one, other] = [openSupport(), openSupport()];
  const { optOuts, removals, cases } = one.desk;
  const names = ['a.org', 'b.org', 'c.org', 'd.org'];
  optOuts.add(names.map((entry) => ({ entry })));
  await pass(one, other);
  other.desk.optOuts.delete(names);
  optOuts.add([{ entry: 'a.org' }]);
  await removals.remove('b.org', { optOut: true });
  await openCase(cases, 'opt-out', 'shop.c.org');
  await pass(other, one);
  await pass(one, other);
  for (const { desk } of [one, other])
    expect(desk.optOuts.all().map(({ name }) => name)).toEqual(names.slice(0, 3));
});

test('a copy of a data folder is another machine', async () => {
  const dataDir = scratchFolder(onTestFinished);
  await openApp({ dataDir }).close();
  const copy = scratchFolder(onTestFinished);
  cpSync(dataDir, copy, { recursive: true });
  const [original, twin] = [openSupport(dataDir), openSupport(copy)];
  await pass(twin, original, 'Twin');
  expect(original.desk.team.view().colleagues).toMatchObject([{ name: 'Twin' }]);
});

test('a lifted opt-out travels and stays lifted, but not over a later request or a wider entry', async () => {
  const [one, two] = [openSupport(), openSupport()];
  one.desk.optOuts.add([
    { entry: 'slip.demo' },
    { entry: 'again.demo' },
    { entry: 'gov.uk', wholeSuffix: true },
  ]);
  const old = Buffer.from(await one.desk.files.export());
  two.desk.optOuts.add([{ entry: 'again.demo' }, { entry: 'gov.uk' }]);
  await two.desk.files.import(old, false);
  one.desk.optOuts.delete(['slip.demo', 'again.demo']);
  expect((await pass(one, two)).optOuts.lifted).toMatchObject([{ name: 'slip.demo' }]);
  await two.desk.files.import(old, false);
  expect(two.desk.optOuts.all()).toMatchObject([
    { name: 'again.demo' },
    { name: 'gov.uk', scope: 'subtree' },
  ]);
});

test('a team sync file of the first format is imported, and its deletion lifts only what its release knew', async () => {
  const app = openSupport();
  app.desk.optOuts.add([{ entry: 'back.demo' }]);
  const file = readFileSync('test/desk/desk-file-format-1.json');
  expect(await app.desk.files.import(file, false)).toMatchObject({ from: 'Old lab', removals: { count: 1 } });
  expect(
    app.desk.optOuts
      .all()
      .map(({ name }) => name)
      .sort(),
  ).toEqual(['angry.demo', 'back.demo', 'gov.uk', 'quiet.demo']);

  const dataDir = scratchFolder(onTestFinished);
  cpSync('test/fixtures/format-9/data', dataDir, { recursive: true });
  const { files, optOuts } = openSupport(dataDir).desk;
  optOuts.delete(['quiet.demo']);
  expect((await files.import(file, false)).optOuts).toEqual({ added: [], changed: [], lifted: [] });
});

test('a colleague that has only the narrower entry does not confirm the wider one', async () => {
  const [one, other] = [openSupport(), openSupport()];
  other.desk.optOuts.add([{ entry: 'ac.uk' }]);
  await pass(other, one);
  const { optOuts, team } = one.desk;
  expect(team.lacking(optOuts.covering('ac.uk'))).toBe(0);
  optOuts.add([{ entry: 'ac.uk', wholeSuffix: true }]);
  expect(team.lacking(optOuts.covering('ox.ac.uk'))).toBe(1);
});

/** A copy of format 9's data folder, changed as that release could have left it. */
function upgrade(sql) {
  const dataDir = scratchFolder(onTestFinished);
  cpSync('test/fixtures/format-9/data', dataDir, { recursive: true });
  const db = openSqlite(join(dataDir, 'canvass.db'));
  db.function('sha256', sha256Of).exec(sql).close();
  return openSupport(dataDir);
}

test('after an upgrade, a deletion does not lift an earlier entry that it never saw', async () => {
  const [slow, fast] = ['2026', '2027'].map((year) =>
    upgrade(`UPDATE opt_outs SET set_at = '${year}-01-01T00:00:00.000Z'`),
  );
  fast.desk.optOuts.delete(['quiet.demo']);
  expect((await pass(fast, slow)).optOuts.lifted).toEqual([]);
});

test('an upgrade erases a card that a wrong clock let an earlier removal miss', async () => {
  const app = upgrade(`
    UPDATE removals SET name_hash = sha256(uid || ' shop.demo'), at = '2020-01-01T00:00:00.000Z';
    UPDATE opt_outs SET name = 'shop.demo' WHERE name = 'angry.demo'`);
  await app.recovered;
  expect(app.desk.records.holdings('shop.demo')).toMatchObject({
    cards: [],
    probes: [],
    isRemovalUnfinished: false,
  });
});
