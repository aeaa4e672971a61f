import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { openApp } from '../../electron/app/app';
import { unzip, zipOf } from '../../electron/base/zip';
import { openCanvass } from '../../electron/library';
import { ownCard, serving, validCard } from '../support/cards';
import { cliJson, runCli } from '../support/cli';
import { cardSite, cleanUps, filesHolding, openWorld, scratchFolder } from '../support/world';

const SITES = {
  'bridge.demo': serving(validCard(['https://one.demo', 'https://two.demo'], 'a')),
  'left.demo': serving(validCard('https://one.demo', 'b')),
  'right.demo': serving(validCard('https://two.demo', 'c', { description: 'A secret recipe' })),
  'alone.demo': ownCard('alone.demo'),
  'walled.demo': { reply: () => ({ status: 202, headers: { 'x-amzn-waf-action': 'challenge' } }) },
  'quiet.demo': ownCard('quiet.demo'),
};
const figuresOf = async ({ reports }, id) => {
  const { figures } = reports.edition(await reports.createEdition(id, true)).edition;
  return Object.fromEntries(
    figures.map(({ id, rows }) => [id, ['opt-outs', 'coverage'].includes(id) ? null : rows]),
  );
};

const cleanUp = cleanUps();
let world, path, bytes;
beforeAll(async () => {
  world = await openWorld(cleanUp.add, SITES);
  world.app.desk.optOuts.add([{ entry: 'quiet.demo', reason: 'A private reason' }]);
  await cliJson(
    world.dataDir,
    'crawl',
    world.listFile([...Object.keys(SITES), 'dead.demo']),
    '--vantage',
    'a lab',
  );
  await world.app.desk.removals.remove('bridge.demo', { optOut: false });
  [{ path }] = await cliJson(world.dataDir, 'export-crawl', '--out', join(world.scratch, 'q3.crawl'));
  bytes = readFileSync(path);
});
afterAll(cleanUp.undo);

function openOther() {
  const app = openApp({ dataDir: scratchFolder(onTestFinished) });
  onTestFinished(app.close);
  return app;
}

test('another folder gets the same figures from the file, once', async () => {
  const other = openOther();
  const [crawl] = await cliJson(other.folder.root, 'import-crawl', path);
  const { uid, totals, cdns } = world.app.crawls.get(1);
  expect(crawl).toMatchObject({ id: 1, uid, state: 'finished', totals, cdns, vantage: 'a lab' });
  expect(await figuresOf(other, 1)).toEqual(await figuresOf(world.app, 1));
  expect((await other.cards.all(1, 'recipe')).map(({ card }) => card.domain)).toEqual(['right.demo']);
  const again = await runCli(other.folder.root, 'import-crawl', path);
  expect([again.stderr, again.stdout, other.crawls.all().length]).toEqual([
    expect.stringContaining('already has that crawl'),
    expect.stringContaining('Imported from TestBot (a lab)'),
    1,
  ]);
  expect((await other.studies.exportCrawl()).crawl.uid).toBe(uid);
});

test('the file has no key, opt-out, removed card or local path', async () => {
  const { 'crawl.json': summary, 'cards.jsonl': cards } = await unzip(bytes);
  const secrets = [
    'quiet.demo',
    'private reason',
    'bridge.demo',
    world.scratch,
    world.app.crawls.get(1).runs[0].keyId,
  ];
  expect(secrets.filter((secret) => `${summary}${cards}`.includes(secret))).toEqual([]);
});

test('a card that was removed here never reaches the disk, and no figure moves', async () => {
  const other = openOther();
  await other.desk.removals.remove('right.demo', { optOut: false });
  expect(await other.studies.importCrawl(bytes)).toMatchObject({ cardsRemoved: 1 });
  expect(await figuresOf(other, 1)).toEqual(await figuresOf(world.app, 1));
  expect(filesHolding(other.folder.root, 'secret recipe')).toEqual([]);
});

test("a card that the other lab did not ask for is not called gone, and one's own crawl stays the default", async () => {
  const lab = await openWorld(onTestFinished, SITES);
  await lab.crawl(Object.keys(SITES));
  const canvass = await openCanvass({ dataDir: lab.dataDir });
  onTestFinished(canvass.close);
  const { id } = await canvass.importCrawl(bytes);
  expect(await lab.app.reports.compare(1, id)).toMatchObject({
    counts: { new: 0, gone: 0, unchanged: 3, notAsked: 2 },
    cannotTell: 0,
  });
  expect((await canvass.status()).id).toBe(1);
  expect(Object.keys(await unzip(await canvass.exportCrawl()))).toContain('cards.jsonl');
});

test('a crawl file of the first format gives the crawl that was exported', async () => {
  const { crawl } = await openOther().studies.importCrawl(
    readFileSync('test/reports/crawl-file-format-1.zip'),
  );
  const { shown } = JSON.parse(readFileSync('test/fixtures/format-13/expected.json', 'utf8'));
  const { uid, totals, ranges, cdns, challenged } = shown.crawls.find(({ id }) => id === 1);
  expect(crawl).toMatchObject({ uid, totals, ranges, cdns, challenged });
});

test('a card with very long headers travels', async () => {
  const world = await openWorld(onTestFinished, () => cardSite());
  await world.crawl(['a.demo']);
  world.db.prepare('UPDATE cards SET etag = ?').run('e'.repeat(110_000));
  const other = openOther();
  await other.studies.importCrawl((await world.app.studies.exportCrawl()).bytes);
  expect((await other.cards.all(1))[0].card.etag).toHaveLength(110_000);
});

test('cards that are too large to hold at once arrive whole, and can be searched', async () => {
  const names = Array.from({ length: 24 }, (_, index) => `site${index}.demo`);
  const world = await openWorld(onTestFinished, (name) =>
    serving(validCard(`https://${name}`, 'a', { provider: { organization: `of-${name} `.repeat(15_000) } })),
  );
  await world.crawl(names);
  const other = openOther();
  await other.studies.importCrawl((await world.app.studies.exportCrawl()).bytes);
  const contentIn = async ({ cards }, search?: string) =>
    (await cards.all(1, search)).map(({ card }) => [card.domain, card.provider, card.sha256]);
  const sent = await contentIn(world.app);
  expect(sent).toHaveLength(24);
  expect(await contentIn(other)).toEqual(sent);
  expect(await contentIn(other, 'of-site3.demo')).toEqual([sent[3]]);
});

const edited = (name, edit) => async () => {
  const files = await unzip(bytes);
  const entry = Object.keys(files).find((each) => each.startsWith(name));
  return zipOf({ ...files, [entry]: edit(String(files[entry])) });
};
const summaryWith = (edit) =>
  edited('crawl.json', (text) => {
    const summary = JSON.parse(text);
    edit(summary);
    return JSON.stringify(summary);
  });

test.each([
  ['not a crawl file', async () => Buffer.from('1,example.org')],
  ['cut short', async () => bytes.subarray(0, -40)],
  ['cannot be unpacked', async () => Buffer.from(bytes).fill(0, 200, 220)],
  ['newer release', summaryWith((summary) => (summary.canvassCrawl = 3))],
  ['over the limit', edited('crawl.json', (text) => text.padEnd(101 * 1024 ** 2))],
  ['not valid at "list.selectedSha256"', summaryWith(({ list }) => (list.selectedSha256 = '../keys/census'))],
  ['not valid at "totals.0"', summaryWith(({ totals }) => (totals[0].detail = 'rival.example'))],
  ['not valid at "fates.0.outcome"', summaryWith((summary) => (summary.fates = Array(400_000).fill({})))],
  ['more values than any crawl', summaryWith((summary) => (summary.fates = Array(3_000_000).fill({})))],
  [
    'more values than any crawl',
    summaryWith((summary) => (summary.uncheckedPositions = Array(700_000).fill({ position: 0 }))),
  ],
  ['too large for the rest of the file', summaryWith(({ list }) => (list.name = 'n'.repeat(20_000_000)))],
  ['not valid at "cdns.0"', summaryWith(({ cdns }) => Object.assign(cdns[0], Array(100).fill('')))],
  ['more values than any crawl', edited('crawl.json', () => '['.repeat(12_000_000))],
  ['repeats a row', summaryWith(({ totals }) => totals.push({ ...totals[0], count: 0 }))],
  ['totals do not add up', summaryWith(({ totals }) => totals.at(-1).count++)],
  ['totals do not add up', summaryWith(({ cdns }) => (cdns[0].challenged = 5))],
  ['not of the size', summaryWith(({ ranges }) => ranges[0].population++)],
  ['does not match its hash', edited('lists/', (text) => text.replace('dead', 'live'))],
  ['list is not of the size', edited('lists/', (text) => text + '9,more.demo\n'.repeat(1_000_000))],
  ['.csv is too long', edited('lists/', () => '1,'.padEnd(5_000_000, 'a'))],
  ['line 1 of cards.jsonl is too long', edited('cards', (text) => text.padStart(5_000_000))],
  ['card 2 is not in rank order', edited('cards', (text) => text.replace(/(.*\n)(.*\n)/, '$2$1'))],
  ['cards do not match its totals', edited('cards', (text) => text.replace(/.*\n/, ''))],
  ['not on its list', edited('cards', (text) => text.replaceAll('left.demo', 'stranger.demo'))],
  [
    'not served by its own site',
    edited('cards', (text) => text.replace('https://left.demo', 'https://right.demo')),
  ],
  ['not an Agent Card', edited('cards', (text) => text.replace('supportedInterfaces', 'other'))],
])('a file is refused as "%s", and nothing changes', async (cause, make) => {
  const other = openOther();
  await expect(other.studies.importCrawl(await make())).rejects.toMatchObject({
    kind: 'bad-input',
    message: expect.stringContaining(cause),
  });
  expect([other.crawls.all(), readdirSync(other.folder.lists)]).toEqual([[], []]);
});
