import { spawnSync } from 'node:child_process';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { cellsOf } from '../../electron/reports/figure-view';
import { jsonPage, page as sitePage } from '../../electron/demo/site';
import { openSqlite } from '../../electron/store/sqlite';
import { CARD_PATH } from '../../shared/census/method';
import { cliJson, runCli } from '../support/cli';
import { launchBrowser } from '../support/console';
import { cardSite, filesHolding, numbered, openWorld, routes } from '../support/world';

/** A third of these sites put their name in every string of a card, and a third in a media type. */
function boastful(host, era = 0) {
  const number = Number(/\d+/.exec(host)?.[0]);
  if (number % 3 === 1 || (era && number % 12 === 0))
    return routes({ [CARD_PATH]: sitePage(`text/${host.split('.')[0]}`, 'x') });
  const card = {
    name: host,
    [host]: era,
    version: `${host} ${era}`,
    provider: { organization: host },
    capabilities: { [host]: true, streaming: true },
    skills: [{ id: host }],
    supportedInterfaces: [{ protocolBinding: host }, { protocolBinding: 'GRPC' }],
    securitySchemes: { [host]: { type: 'http', scheme: host }, b: { type: host } },
  };
  return number % 3 === 0
    ? routes({
        [CARD_PATH]: jsonPage(card, {
          'Content-Type': `application/${host}`,
          'Cache-Control': host,
          ETag: host,
        }),
      })
    : undefined;
}

/** With the `sqlite3` program where there is one, as a reader would. */
function query(file, sql) {
  const { stdout, error } = spawnSync('sqlite3', ['-readonly', '-json', file, sql], { encoding: 'utf8' });
  const db = openSqlite(file, { readonly: true });
  const records = error ? db.prepare(sql).all() : JSON.parse(stdout || '[]');
  db.close();
  return { columns: Object.keys(records[0] ?? {}), rows: records.map(Object.values) };
}

async function publish(world, name, ...flags) {
  const out = join(world.scratch, name);
  const [edition] = await cliJson(world.dataDir, 'report', '--out', out, ...flags);
  return { out, rows: Object.fromEntries(edition.figures.map(({ id, rows }) => [id, rows])) };
}

test.each([[[]], [['--sample', '12', '--seed', '2']]])(
  'the listed queries give every figure on the page, and no file names a site (%j)',
  async (flags) => {
    let era;
    const world = await openWorld(onTestFinished, (host) => boastful(host, era));
    const list = world.file(
      'boast.csv',
      numbered(60, 'boast')
        .map((name, index) => `${index * 40 + 1},${name}\n`)
        .join(''),
    );
    for (era of [0, 1]) await cliJson(world.dataDir, 'crawl', list, ...flags);
    const { out } = await publish(world, 'out', '--since', '1');
    expect(readdirSync(out)).toEqual(
      expect.arrayContaining([
        'aggregates.csv',
        'citation.bib',
        'chart-adoption-intervals.svg',
        'chart-adoption-intervals.csv',
      ]),
    );
    expect([filesHolding(out, 'boast'), filesHolding(out, '.demo')]).toEqual([[], []]);

    const browser = await launchBrowser();
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    const requests = [];
    page.on('request', (request) => requests.push(request.url()));
    await page.goto(pathToFileURL(join(out, 'index.html')).href);
    const shown = await page.$$eval('.figures section', (sections) =>
      sections.map((section) => [
        section.id,
        [...section.querySelectorAll('tbody tr, p.only-row')].map((row) =>
          [...row.querySelectorAll('td:not(.bar), b')].map((cell) => cell.textContent),
        ),
      ]),
    );
    const computed = [
      ...readFileSync(join(out, 'queries.sql'), 'utf8').matchAll(/^-- ([\w-]+):.*\n([^;]+);/gm),
    ].map(([, id, sql]) => [id, cellsOf(query(join(out, 'aggregates.sqlite'), sql))]);
    expect(Object.fromEntries(shown)).toEqual(Object.fromEntries(computed));
    expect([requests.length, shown.length]).toEqual([1, flags.length > 0 ? 36 : 32]);
    expect(await page.textContent('.lead')).toMatch(
      flags.length > 0
        ? /An estimated \d+ \(95% interval: \d+ to \d+\) of 60 domains/
        : /^15 of the 60 domains checked.*or 25%/,
    );
    expect(await page.textContent('.warning')).toContain('0 ms apart');
  },
);

test('an edition is frozen, and a later one differs only in its providers and its counts of requests from sites', async () => {
  const world = await openWorld(onTestFinished, boastful);
  await world.crawl(numbered(9, 'boast'));
  const first = await publish(world, 'first');
  expect(first.rows).toMatchObject({
    bindings: [
      ['GRPC', 3, 100, 3, 100],
      ['other', 3, 100, 3, 100],
    ],
    security: [
      ['http:other', 3, 100, 3, 100],
      ['other', 3, 100, 3, 100],
    ],
    providers: [[3]],
  });
  await world.app.desk.removals.remove('boast0.demo', { optOut: true });

  const again = await publish(world, 'again');
  for (const name of readdirSync(first.out))
    expect(readFileSync(join(again.out, name)).equals(readFileSync(join(first.out, name)))).toBe(true);
  expect((await publish(world, 'later', '--new')).rows).toEqual({
    ...first.rows,
    providers: [[2]],
    coverage: [[9, 9, 9, 0, 3, 1]],
    'opt-outs': [[0, 1, 0, 1]],
  });
});

test('an unfinished crawl is refused, with the reason', async () => {
  const world = await openWorld(onTestFinished, () => cardSite());
  const { id, done } = await world.start(numbered(900));
  world.app.crawls.pause(id);
  await done;
  expect(await runCli(world.dataDir, 'report', '--out', join(world.scratch, 'out'))).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/is paused, with \d+ domains to go/),
  });
});

test("the operator's citation is published as text, in the page and in BibTeX", async () => {
  const world = await openWorld(onTestFinished, boastful);
  await world.crawl(numbered(3, 'boast'));
  await publish(world, 'plain');
  const words = [
    '--title',
    '<b>50% & {more}',
    '--authors',
    'First Author; Research and Trials',
    '--licence',
    'CC0',
  ];
  const { out } = await publish(world, 'cited', ...words, '--url', 'https://operator.demo/q3');
  const [page, bibtex] = ['index.html', 'citation.bib'].map((name) => readFileSync(join(out, name), 'utf8'));
  expect(page).toMatch(/<h1>&#60;b&#62;50% &#38; \{more\}<\/h1>[^]*Licence: CC0[^]*versions 1.0.1 and 0.3.0/);
  expect(bibtex).toContain('title = {{<b>50\\% \\& \\textbraceleft{}more\\textbraceright{}}},');
  expect(bibtex).toContain('author = {First Author and {Research and Trials}},');
  for (const [cause, ...flags] of [
    ['must be a web address', '--url', 'javascript:alert(1)'],
    ['is not earlier', '--since', '1'],
  ])
    expect((await runCli(world.dataDir, 'report', '--out', out, ...flags)).stderr).toContain(cause);
});
