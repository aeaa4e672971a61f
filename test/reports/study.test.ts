import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openApp } from '../../electron/app/app';
import { jsonPage, page, redirectTo } from '../../electron/demo/site';
import { LabelColumn } from '../../electron/lists/labels';
import { forecastOf } from '../../electron/reports/forecast';
import { CARD_PATH, LEGACY_CARD_PATH } from '../../shared/census/method';
import { describeForecast } from '../../shared/reports/study';
import { cliJson, runCli } from '../support/cli';
import { cardSite, numbered, openWorld, routes, scratchFolder } from '../support/world';

const blocked = () => routes({ [CARD_PATH]: { status: 403 }, [LEGACY_CARD_PATH]: { status: 403 } });
const answering = (reply) => routes({ [CARD_PATH]: reply, [LEGACY_CARD_PATH]: reply });

/** A site's kind is the first word of its name. `kinds` can be changed between crawls. */
async function openWeb(kinds) {
  return openWorld(onTestFinished, (host) => (kinds[/^(?:www\.)?([a-z]*)/.exec(host)[1]] ?? (() => ({})))());
}

function openLab() {
  const app = openApp({ dataDir: scratchFolder(onTestFinished) });
  onTestFinished(app.close);
  return app;
}

test('"no card" needs a clear answer at the v1.0 path, and no challenge', async () => {
  const world = await openWeb({
    away: () => routes({ [CARD_PATH]: redirectTo('https://elsewhere.demo/card.json', 302) }),
    walled: () => routes({ [CARD_PATH]: { status: 403 }, [LEGACY_CARD_PATH]: page('text/html', '<p>Home') }),
    siteground: () => answering({ status: 202, headers: { 'SG-Captcha': 'challenge' }, body: '<html>' }),
    anubis: () => answering(page('text/html', '<script id="anubis_challenge"></script>')),
    imunify: () => answering(jsonPage({ message: 'Access denied by Imunify360 bot-protection.' })),
    imperva: () => answering(page('text/html', '<script src="/_Incapsula_Resource?a=1"></script>')),
    shop: () =>
      answering(page('text/html', '<title>Shop</title><script src="/_Incapsula_Resource?a=1"></script>')),
  });
  await world.crawl(
    'away walled siteground anubis imunify imperva shop plain'.split(' ').map((kind) => `${kind}.demo`),
  );
  expect(await world.edition(1)).toMatchObject({
    sight: { noCard: 2, couldNotSee: 6 },
    challenged: 4,
    redirectedOffSite: 1,
  });
  expect(await world.probe('anubis.demo')).toMatchObject({
    reason: 'bot-challenge',
    visibility: 'couldNotSee',
  });
});

test('the reasons why cards went outlast a side crawl, a www. form and a removal, and a card that returns is told', async () => {
  const kinds = { card: cardSite, flaky: cardSite };
  const world = await openWeb(kinds);
  const names = [...numbered(30), ...numbered(2, 'card'), ...numbered(3, 'flaky')];
  await world.crawl(names);
  await world.crawl(numbered(2, 'card'));
  kinds.flaky = blocked;
  await world.crawl(names.map((name) => `www.${name}`));
  await world.app.desk.removals.remove(numbered(1, 'flaky')[0], { optOut: false });
  expect(await world.app.reports.compare(1, 3)).toMatchObject({
    counts: { new: 0, gone: 3, notAsked: 0 },
    goneAndRemoved: 1,
    whyGone: [{ detail: '403', count: 3 }],
  });
  kinds.flaky = cardSite;
  await world.crawl(names.slice(1));
  expect(await world.app.reports.compare(3, 4)).toMatchObject({
    counts: { new: 3 },
    returned: 2,
    areCountsComparable: true,
  });
});

test('another lab gets the same change, in whichever order it imports', async () => {
  const kinds = { early: cardSite };
  const world = await openWeb(kinds);
  const names = [...numbered(10), ...numbered(2, 'early'), ...numbered(4, 'late')];
  await world.crawl(names);
  world.app.desk.optOuts.add([{ entry: names[10] }]);
  Object.assign(kinds, { early: undefined, late: cardSite });
  await world.crawl(names);
  const lab = openLab();
  for (const id of [2, 1]) await lab.studies.importCrawl((await world.app.studies.exportCrawl(id)).bytes);
  expect((await lab.reports.compare(2, 1)).counts).toEqual({
    new: 4,
    gone: 1,
    changed: 0,
    unchanged: 0,
    notAsked: 1,
  });
  const { points } = await lab.studies.trend([1, 2]);
  expect(points.map(({ crawlId, cards, panel }) => [crawlId, cards, panel.checked, panel.cards])).toEqual([
    [2, 2, 15, 1],
    [1, 4, 15, 4],
  ]);
  const files = await lab.reports.filesOf(await lab.reports.createEdition(1, true, { since: 2 }));
  expect(String(files['index.html'])).not.toMatch(/Crawl \d/);
});

test('a trend does not join a sample to a census', async () => {
  const world = await openWeb({});
  await world.crawl(numbered(5));
  await cliJson(world.dataDir, 'crawl', '--list-of', '1', '--sample', '3');
  await expect(world.app.studies.trend([1, 2])).rejects.toThrow(
    'Crawl 2 is a sample and crawl 1 is a census',
  );
});

test.each([
  [
    { A: 30, a: 5, B: 20 },
    [
      ['A', 35],
      ['B', 20],
    ],
  ],
  [
    { A: 30, B: 25, C: 19 },
    [
      ['A', 30],
      ['other', 44],
    ],
  ],
  [
    { A: 30, Other: 15, C: 5, '': 20 },
    [
      ['A', 30],
      ['(blank)', 20],
      ['other', 20],
    ],
  ],
  [{ A: 19 }, [['other', 19]]],
])('the labels %j are settled as %j', (counts, expected) => {
  const cells = Object.entries(counts).flatMap(([label, count]) => Array(count).fill(label));
  const column = new LabelColumn('sector', cells.length);
  cells.forEach((cell, index) => column.set(index, cell));
  const { labels, numbers } = column.settle(Uint32Array.from(cells.keys()));
  expect(labels.map(({ label, listed }) => [label, listed])).toEqual(expected);
  expect(labels.map((_, number) => numbers.filter((each) => each === number).length)).toEqual(
    expected.map(([, listed]) => listed),
  );
});

test('a breakdown has its SQL, and travels in a crawl file', async () => {
  const world = await openWeb({ card: cardSite, bank: blocked });
  const rows = [
    ...[...numbered(20), ...numbered(3, 'card')].map((name) => `${name},Retail`),
    ...numbered(21, 'bank').map((name) => `${name},Finance`),
  ];
  const list = world.file('sectors.csv', `domain,Owner's sector\n${rows.join('\n')}`);
  expect((await runCli(world.dataDir, 'crawl', list, '--breakdown', 'country')).stderr).toContain(
    `"Owner's sector", "tld"`,
  );
  const [{ breakdown }] = await cliJson(world.dataDir, 'crawl', list, '--breakdown', "owner's sector,tld");
  expect(breakdown).toMatchObject([
    { label: 'Retail', checked: 23, cards: 3, noCard: 20 },
    { label: 'Finance', checked: 21, couldNotSee: 21 },
    { column: 'tld', label: 'demo', checked: 44 },
  ]);
  const { figures } = await world.edition(1);
  expect(figures.find(({ id }) => id === 'breakdown-1').rows[1].slice(0, 5)).toEqual([
    'Finance',
    21,
    0,
    21,
    100,
  ]);
  expect(
    (await openLab().studies.importCrawl((await world.app.studies.exportCrawl(1)).bytes)).crawl.breakdown,
  ).toEqual(breakdown);
});

test('a reconciliation gives a reason for each difference, and probes only on request', async () => {
  const world = await openWeb({ card: cardSite, bank: blocked });
  world.app.desk.optOuts.add([{ entry: 'quiet.demo' }]);
  await world.crawl(['card-a.demo', 'card-b.demo', 'bank.demo', 'quiet.demo']);
  const theirs = Buffer.from(
    'https://www.card-a.demo/.well-known/agent-card.json\nbank.demo\nquiet.demo\nnew.demo',
  );
  const sent = world.log.requests.length;
  const reconciled = async (probes) =>
    (await world.app.studies.reconcile(1, theirs, probes)).map(
      ({ domain, relation, reason }) => `${domain} ${relation} ${reason}`,
    );
  expect(await reconciled(false)).toEqual([
    'bank.demo only-theirs null',
    'card-b.demo only-ours null',
    'quiet.demo not-asked opted out',
    'new.demo not-asked not in the list',
    'card-a.demo both null',
  ]);
  expect(world.log.requests).toHaveLength(sent);
  expect((await reconciled(true))[0]).toBe('bank.demo only-theirs http-error:403');
});

test("a forecast weights its sample, and allows for one network's limit", async () => {
  const world = await openWeb({});
  const path = world.listFile(numbered(400));
  const [sample] = await cliJson(world.dataDir, 'crawl', path, '--sample', '20');
  const list = await world.app.lists.read({ kind: 'file', path });
  expect(forecastOf(list, [], null, 1_000).basisCrawlId).toBeNull();
  expect(forecastOf(list, [sample], null, 1_000)).toMatchObject({
    basisCrawlId: 1,
    requests: 1_200,
    isSetByOneNetwork: false,
  });
  sample.runs[0].conditions.providerSeconds = 30;
  const limited = forecastOf(list, [sample], null, 1_000);
  expect([limited.seconds > 600, describeForecast(limited)[1]]).toEqual([
    true,
    expect.stringContaining('One network'),
  ]);
});

test('a trend is written as CSV and as a chart', async () => {
  const world = await openWeb({ card: cardSite });
  for (const cards of [1, 2]) await world.crawl([...numbered(5), ...numbered(cards, 'card')]);
  await cliJson(world.dataDir, 'trend', '2', '1', '--out', world.scratch);
  const read = (name) => readFileSync(join(world.scratch, name), 'utf8');
  expect(
    read('trend.csv')
      .trim()
      .split('\r\n')
      .map((line) => line.split(',').slice(-3, -1).join()),
  ).toEqual(['panel_checked,panel_cards', '6,1', '6,1']);
  expect(read('trend.svg')).toContain('On the 6 domains that all crawls checked');
});
