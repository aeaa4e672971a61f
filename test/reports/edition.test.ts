import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { summariseChanges, totalsSideBySide } from '../../shared/comparison-view';
import { cellsOf } from '../../shared/figure-view';
import { jsonPage, page as sitePage } from '../../electron/demo/site';
import { openSqlite } from '../../electron/store/sqlite';
import { CARD_PATH } from '../../shared/method';
import { cliJson, runCli } from '../support/cli';
import { launchBrowser } from '../support/console';
import { CARD, cardSite, filesHolding, numbered, openWorld, routes } from '../support/world';

/** A third of these sites put their name in every string of a card, and a third in a media type. */
function boastful(host) {
  const number = Number(/\d+/.exec(host)?.[0]);
  if (number % 3 === 1) return routes({ [CARD_PATH]: sitePage(`text/${host.split('.')[0]}`, 'x') });
  const card = {
    name: host,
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

async function publish(world, name, ...flags) {
  const out = join(world.scratch, name);
  const [edition] = await cliJson(world.dataDir, 'report', '--out', out, ...flags);
  return { out, rows: Object.fromEntries(edition.figures.map(({ id, rows }) => [id, rows])) };
}

test.each([[[]], [['--sample', '12']]])(
  'the listed queries give every figure on the page, and no file names a site (%j)',
  async (flags) => {
    const world = await openWorld(onTestFinished, boastful);
    const list = world.file(
      'boast.csv',
      numbered(60, 'boast')
        .map((name, index) => `${index * 40 + 1},${name}\n`)
        .join(''),
    );
    await cliJson(world.dataDir, 'crawl', list, ...flags);
    const { out } = await publish(world, 'out');
    expect(readdirSync(out)).toEqual(['aggregates.csv', 'aggregates.sqlite', 'index.html', 'queries.sql']);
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
        [...section.querySelectorAll('tbody tr')].map((row) =>
          [...row.querySelectorAll('td:not(.bar)')].map((cell) => cell.textContent),
        ),
      ]),
    );
    const db = openSqlite(join(out, 'aggregates.sqlite'), { readonly: true });
    const computed = [
      ...readFileSync(join(out, 'queries.sql'), 'utf8').matchAll(/^-- ([\w-]+):.*\n([^;]+);/gm),
    ].map(([, id, sql]) => [
      id,
      cellsOf({
        columns: db
          .prepare(sql)
          .columns()
          .map(({ name }) => name),
        rows: db.prepare(sql).raw().all(),
      }),
    ]);
    db.close();
    expect([shown, requests.length, shown.length]).toEqual([computed, 1, flags.length > 0 ? 16 : 14]);
    expect(await page.textContent('.lead')).toMatch(
      flags.length > 0
        ? /An estimated \d+ of 60 domains.*95% interval/
        : /^20 of the 60 domains checked.*33.333%/,
    );
    expect(await page.textContent('.warning')).toContain('0 ms apart');
  },
);

test('an edition is frozen, and a later one differs only in its providers and its count of removals', async () => {
  const world = await openWorld(onTestFinished, boastful);
  await world.crawl(numbered(9, 'boast'));
  const first = await publish(world, 'first');
  expect(first.rows).toMatchObject({
    bindings: [
      ['GRPC', 3, 100],
      ['other', 3, 100],
    ],
    security: [
      ['http:other', 3, 100],
      ['other', 3, 100],
    ],
    providers: [[3]],
  });
  await world.services.removals.remove('boast0.demo', { optOut: true });

  const again = await publish(world, 'again');
  for (const name of readdirSync(first.out))
    expect(readFileSync(join(again.out, name)).equals(readFileSync(join(first.out, name)))).toBe(true);
  expect((await publish(world, 'later', '--new')).rows).toEqual({
    ...first.rows,
    providers: [[2]],
    coverage: [[9, 9, 9, 0, 3, 1]],
  });
});

test('an unfinished crawl is refused, with the reason', async () => {
  const world = await openWorld(onTestFinished, () => cardSite());
  const { id, done } = await world.start(numbered(900));
  world.services.crawls.pause(id);
  await done;
  expect(await runCli(world.dataDir, 'report', '--out', join(world.scratch, 'out'))).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/is paused, with \d+ domains to go/),
  });
});

test('a comparison explains a missing card only as far as the data allows', async () => {
  const cards = {
    'same.demo': CARD,
    'edited.demo': { ...CARD, skills: [{ id: 'b', name: 'B' }] },
    'dropped.demo': CARD,
    'unlisted.demo': CARD,
  };
  const world = await openWorld(onTestFinished, (host) =>
    routes({ [CARD_PATH]: cards[host] && jsonPage(cards[host]) }),
  );
  await world.crawl(Object.keys(cards));
  Object.assign(cards, {
    'dropped.demo': undefined,
    'joined.demo': CARD,
    'edited.demo': { ...CARD, name: 'New', skills: [{ id: 'a' }, { name: 'B', id: 'b' }] },
  });
  await world.crawl(['same.demo', 'edited.demo', 'dropped.demo', 'joined.demo']);
  await world.crawl(['same.demo', ...numbered(300)], { sample: { perRange: 1, seed: 1 } });

  const [comparison] = await cliJson(world.dataDir, 'compare', '1', '2');
  expect(comparison).toMatchObject({
    warnings: [expect.stringContaining('different lists')],
    unchanged: 1,
    adoption: [{ share: 1 }, { share: 0.75 }, { isEstimate: true }],
  });
  expect(
    comparison.changes.map(({ domain, kind, absence, fields }) => [domain, kind, absence ?? fields]),
  ).toEqual([
    ['dropped.demo', 'gone', 'listed, no card recorded'],
    [
      'edited.demo',
      'changed',
      [
        { path: '$.name', before: '"Test agent"', after: '"New"' },
        { path: '$.skills[id="a"]', before: null, after: '{"id":"a"}' },
      ],
    ],
    ['joined.demo', 'new', 'joined the list'],
    ['unlisted.demo', 'gone', 'left the list'],
  ]);
  const sampled = await world.services.reports.compare(2, 3);
  expect([sampled.changes[0].absence, sampled.warnings]).toEqual([
    'not in the sample',
    [expect.stringContaining('different lists'), expect.stringContaining('different settings: samples')],
  ]);
  await world.crawl(['same.demo', 'edited.demo', 'dropped.demo', 'joined.demo']);
  expect((await world.services.reports.compare(2, 4)).warnings).toEqual([]);
  expect(summariseChanges(comparison)).toBe(
    'Cards: 0 new, 1 gone, 1 changed, 1 unchanged, and 2 that only one crawl asked for',
  );
  expect(totalsSideBySide(sampled)[0].cells).toEqual(['75.0%', '0%', '−75.0']);
});
