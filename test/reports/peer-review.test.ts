import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { unzip } from '../../electron/base/zip';
import { jsonPage } from '../../electron/demo/site';
import { CARD_PATH, LEGACY_CARD_PATH, ROBOTS_PATH } from '../../shared/census/method';
import { summariseChanges } from '../../shared/reports/comparison';
import { ownCard, validCard } from '../support/cards';
import { cliJson, runCli } from '../support/cli';
import { OPERATOR, numbered, openWorld, routes } from '../support/world';

const rowsOf = ({ figures }) => Object.fromEntries(figures.map(({ id, rows }) => [id, rows]));
const always = (reply) => ({ reply: () => reply });
const AWS = { status: 202, headers: { 'x-amzn-waf-action': 'challenge' } };
const CLOUDFLARE = { status: 403, headers: { 'cf-mitigated': 'challenge' } };
const fronted = (host) => jsonPage(validCard(`https://${host}`, host), { 'cf-ray': '1' });

test('a challenge counts as blocked only where it hid a card path, and no file names a CDN', async () => {
  const sites = {
    'accepted.demo': always(AWS),
    'walled.demo': always(CLOUDFLARE),
    'checkpoint.demo': always({ status: 429, headers: { 'x-vercel-mitigated': 'challenge' } }),
    'new-path.demo': routes({ [CARD_PATH]: AWS }),
    'old-path.demo': routes({ [LEGACY_CARD_PATH]: CLOUDFLARE }),
    'robots-only.demo': routes({ [ROBOTS_PATH]: CLOUDFLARE }),
    'exempt.demo': routes({ [CARD_PATH]: CLOUDFLARE, [LEGACY_CARD_PATH]: fronted('exempt.demo') }),
    'forbidden.demo': always({ status: 403 }),
  };
  const world = await openWorld(onTestFinished, sites);
  const crawl = await world.crawl(Object.keys(sites));
  expect(crawl.cdns).toEqual([
    { name: 'cloudflare', domains: 4, cards: 1, challenged: 2 },
    { name: 'vercel', domains: 1, cards: 0, challenged: 1 },
  ]);
  const edition = await world.edition(1);
  expect(edition).toMatchObject({ challenged: 5, sight: { card: 1, noCard: 1, couldNotSee: 6 } });
  expect(rowsOf(edition).cdns.map((row) => row.slice(0, 5))).toEqual([
    ['CDN A', 4, 1, 2, 2],
    ['CDN B', 1, 0, 1, 1],
    ['No known CDN', 3, 0, 2, 3],
  ]);
  expect(Buffer.concat(Object.values(await unzip(edition.zip))).toString()).not.toMatch(/cloudflare|vercel/i);
  expect((await runCli(world.dataDir, 'status')).stdout).toContain(
    '2 of the 4 domains behind Cloudflare answered with a bot challenge',
  );
});

test('a crawl that recorded only part of its challenges and load reports neither', async () => {
  const world = await openWorld(onTestFinished, ownCard);
  await world.crawl(numbered(3));
  world.db.exec('UPDATE cdn_totals SET domains = 1');
  const edition = await world.edition(1);
  expect(edition).toMatchObject({ challenged: null, cdns: null, load: null });
  expect(edition.page).toContain('did not record bot challenges');
});

test('a blocked card is told apart from a withdrawn one, across a sample and a shorter crawl', async () => {
  let isLater = false;
  const later = { blocked: always(CLOUDFLARE), accepted: always(AWS), withdrawn: {}, lapsed: undefined };
  const world = await openWorld(onTestFinished, (host) =>
    isLater ? later[host.split('.')[0]] : ownCard(host),
  );
  const names = Object.keys(later).map((name) => `${name}.demo`);
  for (const choice of [{}, { sample: 1 }, { top: 1 }]) await world.crawl(names, choice);
  isLater = true;
  await world.crawl(names);
  const comparison = await world.app.reports.compare(1, 4);
  expect(comparison.goneAs).toEqual({ withdrawn: 1, blocked: 2, noSite: 1 });
  expect(summariseChanges(comparison)).toContain(
    '4 gone (1 withdrawn, 2 now blocked or unreachable, 1 now without a DNS address)',
  );
});

test('the load is what the sites saw, and the key directory is described as it was found', async () => {
  const world = await openWorld(onTestFinished, (host) => (host === OPERATOR ? {} : ownCard(host)));
  await cliJson(
    world.dataDir,
    'crawl',
    world.listFile(numbered(6)),
    '--vantage',
    ' <home> network,\nIreland',
  );
  const edition = await world.edition(1);
  const sockets = new Set(world.log.requests.map(({ socket }) => socket));
  expect(edition.load).toMatchObject({
    requests: world.log.requests.length,
    connections: world.log.handshakes.length,
    isExact: true,
  });
  expect(edition.load.bytes).toBe([...sockets].reduce((total, socket) => total + socket.bytesWritten, 0));
  expect(edition.page).toContain('&#60;home&#62; network, Ireland, as declared by the operator');
  expect(edition.warnings.join()).toContain('key directory could not be fetched');

  // The library makes no system check, and so cannot know.
  await world.crawl(numbered(1));
  expect((await world.edition(2)).page).toMatch(
    /Vantage point<\/dt><dd>Not declared[^]*Key directory<\/dt><dd>Not checked/,
  );
});

test.each([[[]], [['--sample', '4']]])(
  'a list without ranks is never reported by rank (%j)',
  async (flags) => {
    const world = await openWorld(onTestFinished, (host) =>
      host.startsWith('site') ? ownCard(host) : undefined,
    );
    // An invalid name gets no request, so that the list can reach a second range at no cost.
    const filler = Array.from({ length: 1_000 }, (_, index) => `n${index}.test`);
    const list = world.file('bucket.csv', ['domain', ...filler, ...numbered(4)].join('\n'));
    await cliJson(world.dataDir, 'crawl', list, '--top', '1004', '--sample', '1');
    await cliJson(world.dataDir, 'crawl', '--list-of', '1', ...flags);
    const out = join(world.scratch, 'out');
    const [edition] = await cliJson(world.dataDir, 'report', '--out', out);
    expect(rowsOf(edition)['adoption-intervals'].map((row) => row.slice(0, 4))).toEqual([
      ['All', 0.398406, expect.any(Number), expect.any(Number)],
    ]);
    for (const text of [
      readFileSync(join(out, 'index.html'), 'utf8'),
      (await runCli(world.dataDir, 'status')).stdout,
    ])
      expect(text).not.toContain('1,001–10,000');
  },
);

test('the funnel can be queried in SQL, also for a crawl whose analysis was never stored', async () => {
  const world = await openWorld(onTestFinished, (host) =>
    ownCard('same.demo', host === 'site0.demo' ? { version: 1 } : {}),
  );
  await cliJson(world.dataDir, 'crawl', world.listFile(numbered(3)));
  const sql = `SELECT standing ->> 'stage' AS stage, group_number = (SELECT min(id) FROM cards) AS grouped FROM cards ORDER BY rank`;
  const funnel = ['served', 'distinct', 'publicEndpoint'].map((stage) => ({ stage, grouped: 1 }));
  expect(world.db.prepare(sql).all()).toEqual(funnel);
  world.db.exec('UPDATE cards SET sha256 = NULL, standing = NULL, group_number = NULL');
  expect(await cliJson(world.dataDir, 'sql', sql)).toEqual(funnel);
});
