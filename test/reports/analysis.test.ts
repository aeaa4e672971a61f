import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { expect, onTestFinished, test } from 'vitest';
import { unzip } from '../../electron/base/zip';
import { CARD_PATH, ROBOTS_PATH } from '../../shared/census/method';
import { ownCard, serving, validCard } from '../support/cards';
import { cliJson, runCli } from '../support/cli';
import { cardSite, numbered, openWorld, routes, scratchFolder, text } from '../support/world';

const rowsOf = ({ figures }) => Object.fromEntries(figures.map(({ id, rows }) => [id, rows]));

test('sight tells no card from no look, also where the old path answered', async () => {
  const sites = {
    'card.demo': cardSite(),
    'none.demo': {},
    'walled.demo': { reply: () => ({ status: 403 }) },
    'reset.demo': routes({ [CARD_PATH]: (response) => response.destroy() }),
    'barred.demo': routes({ [ROBOTS_PATH]: text(`User-agent: *\nDisallow: ${CARD_PATH}`) }),
  };
  const world = await openWorld(onTestFinished, sites);
  const edition = await world.edition(
    (await world.crawl([...Object.keys(sites), 'dead.demo', 'intranet'])).id,
  );
  expect(edition.sight).toEqual({ card: 1, noCard: 1, couldNotSee: 3, noSite: 1, notAsked: 1 });
  expect(rowsOf(edition)['adoption-seen'].at(-1)).toEqual(['All', 2, 1, 50]);
  expect(edition.findings).toContain(
    '3 domains (42.9%) were blocked or unreachable, and 1 had no DNS address. Of the 2 that gave a clear answer, 50% have a card.',
  );
});

test('a removal moves no figure, though the card led its group and joined it', async () => {
  const sites = {
    'bridge.demo': serving(
      validCard(['https://one.demo', 'https://two.demo'], 'a', { capabilities: { streaming: true } }),
    ),
    'left.demo': serving(validCard('https://one.demo', 'b')),
    'right.demo': serving(validCard('https://two.demo', 'c')),
    'invalid.demo': cardSite(),
    'alone.demo': ownCard('alone.demo'),
  };
  const world = await openWorld(onTestFinished, sites);
  const { reports, cards, desk, backups } = world.app;
  await world.crawl(Object.keys(sites));
  const { path } = await backups.create(join(world.scratch, 'outside.zip'));
  const state = async () => {
    const { edition } = reports.edition(await reports.createEdition(1, true));
    return [
      { ...rowsOf(edition), coverage: null, 'opt-outs': null },
      edition.funnel,
      (await cards.all(1, 'right'))[0].card.group,
    ];
  };
  const before = await state();
  expect(before[1]).toEqual({ served: 5, valid: 4, publicEndpoint: 4, distinct: 2 });
  expect(before[0].capabilities).toContainEqual(['streaming', 1, 20, 1, 33.333333]);

  for (const name of ['bridge.demo', 'invalid.demo', 'left.demo']) {
    await desk.removals.remove(name, { optOut: false });
    expect(await state()).toEqual(before);
  }
  await backups.restore(path);
  expect(await state()).toEqual(before);
  expect((await cards.search({ crawlId: 1, filters: { stage: ['distinct'] } })).rows).toMatchObject([
    { domain: 'alone.demo' },
  ]);
});

test('a crawl of an earlier release is analysed, and its edition says what it did not keep', async () => {
  const dataDir = scratchFolder(onTestFinished);
  cpSync('test/fixtures/format-4/data', dataDir, { recursive: true });
  const out = ['--out', scratchFolder(onTestFinished)];
  expect((await runCli(dataDir, 'report', '1', ...out)).stderr).toContain('Create a new edition with --new');
  const [edition] = await cliJson(dataDir, 'report', '1', '--new', ...out);
  expect([edition.sight.card, edition.funnel.served]).toEqual([3, 3]);
  expect(edition.findings[1]).toContain('1 card was removed on request before being analysed');
  expect(edition.figures.find(({ id }) => id === 'sight').note).toContain('"No card" also includes');
});

test("a sample's files carry its estimates, and a range without a checked domain has none", async () => {
  const world = await openWorld(onTestFinished, (host) => (/[02468]\./.test(host) ? cardSite() : {}));
  const list = world.file(
    'ranked.csv',
    numbered(80)
      .map((name, index) => `${index * 25 + 1},${name}\n`)
      .join(''),
  );
  await cliJson(world.dataDir, 'crawl', list, '--sample', '10', '--seed', '1');
  const edition = await world.edition(1);
  const [, , estimate, low, high] = rowsOf(edition)['estimated-adoption'].at(-1);
  expect(parse((await unzip(edition.zip))['aggregates.csv'])).toEqual(
    expect.arrayContaining(
      Object.entries({ estimate, 'lower bound': low, 'upper bound': high }).map(([name, value]) => [
        'estimate',
        'all',
        'cards',
        name,
        String(value),
      ]),
    ),
  );

  world.db.exec(`
    DELETE FROM totals WHERE rank_range = '1-1000'; DELETE FROM cards WHERE rank_range = '1-1000';
    UPDATE crawl_ranges SET unprocessed = listed WHERE rank_range = '1-1000';
    UPDATE crawls SET list = json_remove(list, '$.isShuffled')`);
  const { reports } = world.app;
  const { edition: lame } = reports.edition(await reports.createEdition(1, true));
  const rows = rowsOf(lame);
  expect(rows['estimated-adoption'].map((row) => row[2] === null)).toEqual([true, false, true]);
  for (const id of ['estimated-outcomes', 'estimated-sight', 'estimated-funnel'])
    expect(new Set(rows[id].flatMap((row) => row.slice(1)))).toEqual(new Set([null]));
  expect([lame.findings[0], lame.warnings.join()]).toEqual([
    expect.stringMatching(/^There is no estimate/),
    expect.stringMatching(/in rank order.*No domain of ranks 1–1,000 was checked/),
  ]);
  expect((await reports.compare(1, 1)).adoption).toMatchObject([{ share: null, interval: null }]);
});

test('the command line queries the store and an edition, and exports the analysis', async () => {
  const world = await openWorld(onTestFinished, { 'a.demo': ownCard('a.demo', { name: '=1+1\x1b[31m' }) });
  await world.edition((await world.crawl(['a.demo'])).id);
  const sql = (...args) => runCli(world.dataDir, 'sql', ...args);
  expect(await cliJson(world.dataDir, 'sql', 'SELECT 1 AS n, 2 AS n UNION SELECT 3, NULL')).toEqual([
    { n: 1, 'n:2': 2 },
    { n: 3, 'n:2': null },
  ]);
  expect((await sql('SELECT size FROM group_sizes', '--edition', '1', '--csv')).stdout).toBe('size\r\n1\r\n');
  expect((await sql('SELECT name FROM cards', '--csv')).stdout).toContain("'=1+1");
  expect((await sql('SELECT name FROM cards')).stdout).not.toContain('\x1b');
  expect(await sql('DELETE FROM cards')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('cannot change data'),
  });

  const analysis = {
    crawlId: 1,
    endpoint: 'https://a.demo/a2a',
    protocolVersion: '1.0',
    valid: true,
    group: 1,
  };
  const [flat] = await cliJson(world.dataDir, 'cards', '--flat');
  expect(flat).toMatchObject({
    ...analysis,
    sha256: expect.stringMatching(/^[0-9a-f]{64}$/),
    capabilities: '{}',
  });
  expect(JSON.parse(flat.card)).toEqual((await cliJson(world.dataDir, 'cards', '--full'))[0].card);
  expect(parse((await runCli(world.dataDir, 'cards', '--csv')).stdout, { columns: true })).toMatchObject([
    Object.fromEntries(Object.entries(analysis).map(([key, value]) => [key, String(value)])),
  ]);
});
