import { expect, onTestFinished, test } from 'vitest';
import { diffJson } from '../../electron/reports/field-changes';
import {
  describeChanges,
  describeFieldTally,
  summariseChanges,
  totalsSideBySide,
} from '../../shared/reports/comparison';
import { ownCard } from '../support/cards';
import { cliJson, runCli, startCli } from '../support/cli';
import { numbered, openWorld, until } from '../support/world';

const absencesOf = ({ changes }) =>
  Object.fromEntries(changes.map(({ domain, kind, absence }) => [domain, `${kind}: ${absence}`]));

test('a card is new or gone only if both crawls checked its domain, and the totals say why it went', async () => {
  let isLater = false;
  const world = await openWorld(onTestFinished, (host) => {
    if (host.startsWith('adopts')) return isLater ? ownCard(host) : {};
    if (isLater && host.startsWith('walled')) return { reply: () => ({ status: 403 }) };
    if (isLater && host.startsWith('dropped')) return {};
    return ownCard(host, isLater && host.startsWith('edited') ? { version: '2' } : {});
  });
  const { optOuts } = world.app.desk;
  const both = [
    'same.demo',
    'adopts.demo',
    'dropped.demo',
    'quits.demo',
    'returns.demo',
    ...numbered(2, 'walled'),
    ...numbered(3, 'edited'),
  ];
  optOuts.add([{ entry: 'returns.demo' }]);
  await world.crawl([...both, 'unlisted.demo']);
  optOuts.delete(['returns.demo']);
  optOuts.add([{ entry: 'quits.demo' }]);
  isLater = true;
  await world.crawl([...both, 'joined.demo']);

  const [comparison] = await cliJson(world.dataDir, 'compare', '1', '2');
  expect(absencesOf(comparison)).toMatchObject({
    'adopts.demo': 'new: listed, no card recorded',
    'dropped.demo': 'gone: listed, no card recorded',
    'quits.demo': 'not-asked: opted out',
    'returns.demo': 'not-asked: opted out',
    'unlisted.demo': 'not-asked: left the list',
    'joined.demo': 'not-asked: joined the list',
  });
  expect(comparison.counts).toEqual({ new: 1, gone: 3, changed: 3, unchanged: 1, notAsked: 4 });
  expect([
    summariseChanges(comparison),
    ...describeChanges(comparison),
    ...comparison.changedFields.map(describeFieldTally),
  ]).toEqual([
    'Cards: 1 new, 3 gone (1 withdrawn, 2 now blocked or unreachable), 3 changed, 1 unchanged, and 4 on domains that only one crawl checked',
    'On the 8 domains that both crawls checked, adoption went from 87.5% to 62.5%. The change in cards is −2 (95% interval: −7 to +3).',
    'Over all the domains of each crawl, it went from 81.8% to 63.6%.',
    '3 cards are gone: 2 sites now return HTTP 403; 1 site now returns HTTP 404.',
    '3 cards changed version from 1 to 2.',
  ]);
  expect(totalsSideBySide(comparison, true)).toContainEqual({
    outcome: 'http-error',
    detail: '403',
    cells: ['0', '2', '+2'],
  });

  const reversed = await world.app.reports.compare(2, 1);
  expect([reversed.whyGone, reversed.warnings[0]]).toEqual([null, expect.stringContaining('are reversed')]);
});

test('on an unchanged web, a kill and a pause make no card new or gone', async () => {
  const world = await openWorld(onTestFinished, (host) => ({ ...ownCard(host), replyMs: 100 }));
  const { reports } = world.app;
  await world.crawl(numbered(400));
  const run = startCli(world.dataDir, ['crawl', world.listFile(numbered(400))]);
  await until(() => world.log.requests.length > 1_000);
  run.child.kill('SIGKILL');
  await run.done;

  const paused = await reports.compare(1, 2);
  expect(new Set(Object.values(absencesOf(paused)))).toEqual(
    new Set(['not-asked: unprocessed', 'not-asked: not reached yet']),
  );
  for (const command of [
    ['compare', '1', '2', '--json'],
    ['cards', '--csv'],
    ['sql', 'SELECT 1'],
  ])
    expect((await runCli(world.dataDir, ...command)).stderr).toContain('Crawl 2 has not finished');

  const [{ id, checked, unprocessed }] = await cliJson(world.dataDir, 'crawl', 'unread.csv', '--unattended');
  const counts = { new: 0, gone: 0, changed: 0, unchanged: checked, notAsked: unprocessed };
  expect(await reports.compare(1, id)).toMatchObject({
    counts,
    cannotTell: 0,
    whyGone: [],
    shared: { domains: checked, isExact: true },
  });
  expect((await reports.compare(id, 1)).counts).toEqual(counts);

  // As an earlier release would have stored it.
  world.db.exec('DELETE FROM unchecked_positions');
  expect(await reports.compare(1, id)).toMatchObject({ counts, cannotTell: unprocessed });
});

test('a card that was removed between two crawls is not new', async () => {
  const world = await openWorld(onTestFinished, ownCard);
  await world.crawl(['a.demo']);
  await world.app.desk.removals.remove('a.demo', { optOut: false });
  await world.crawl(['a.demo']);
  expect(absencesOf(await world.app.reports.compare(1, 2))).toEqual({ 'a.demo': 'not-asked: cannot tell' });
});

test('adoption that did not move is not said to have moved', async () => {
  const world = await openWorld(onTestFinished, ownCard);
  await world.crawl(['a.demo']);
  await world.crawl(['a.demo']);
  expect(describeChanges(await world.app.reports.compare(1, 2))).toEqual([
    'On the 1 domain that both crawls checked, adoption was 100% both times. The change in cards is 0 (95% interval: −1 to +1).',
    'Over all the domains of each crawl, it was 100% both times.',
  ]);
});

test('samples are weighted and bounded, and a top is a scope of its own', async () => {
  const world = await openWorld(onTestFinished, (host) => (/[05]\./.test(host) ? ownCard(host) : {}));
  for (const choice of [{ sample: 30, seed: 1 }, { sample: 30, seed: 2 }, { top: 10 }, {}])
    await world.crawl(numbered(100), choice);
  const comparison = await world.app.reports.compare(1, 2);
  expect(totalsSideBySide(comparison)[0].cells[0]).toMatch(/^[\d.]+% \([\d.]+% to [\d.]+%\)$/);
  expect([comparison.counts.new + comparison.counts.gone, comparison.shared.a.interval?.length]).toEqual([
    0, 2,
  ]);
  expect(comparison.adoption.map(({ scope }) => parseInt(scope))).toEqual([100, 100, 10, 100]);
});

test('a long value is shown where it changed', () => {
  const [{ before, after }] = diffJson({ a: `${'x'.repeat(900)}old` }, { a: `${'x'.repeat(900)}new` });
  expect([before, after]).toEqual([expect.stringMatching(/^…x+old"$/), expect.stringMatching(/^…x+new"$/)]);
});
