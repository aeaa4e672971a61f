import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { ownCard } from '../support/cards';
import { launchBrowser, openConsole } from '../support/console';
import { cardSite, numbered, openWorld } from '../support/world';
import { tryLock } from '../../electron/store/locks';

let browser;
beforeAll(async () => (browser = await launchBrowser()));
afterAll(() => browser.close());

test('the SQL console exports what it shows, and keeps the query and its result', async () => {
  const world = await openWorld(onTestFinished, {});
  const { page, field, button, link, see, download } = await openConsole(
    onTestFinished,
    browser,
    world.dataDir,
    { route: 'reports/sql' },
  );
  const editor = field('A read-only query');
  await editor.fill('WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n');
  await button('Run').click();
  await button('Cancel').dblclick();
  await see('No result yet');

  await editor.fill(`SELECT abs(random() % 1000000) AS n, printf('%.900c', 'x') || 'end' AS wide`);
  await button('Run').click();
  const shown = await page.getByRole('gridcell').first().textContent();
  await editor.fill('SELECT 2');
  await link('Compare').click();
  await link('SQL').click();
  await see('from the query as it last ran');
  expect(readFileSync(await download('Export CSV'), 'utf8')).toContain(`n,wide\r\n${shown},`);
  await page.getByRole('gridcell').first().click();
  await see(/xend$/);
  await page.reload();
  expect(await editor.inputValue()).toBe('SELECT 2');
});

test('an edition shows its exported page, is published again for its own crawl, and can be deleted', async () => {
  const world = await openWorld(onTestFinished, (host) =>
    host.startsWith('site') ? ownCard(host) : cardSite(),
  );
  await world.edition((await world.crawl([...numbered(2), 'invalid.demo'])).id);
  await world.crawl(['a.demo']);
  const { id, done } = await world.start(numbered(900));
  world.app.crawls.pause(id);
  await done;
  const { page, field, button, link, see, edition, faults } = await openConsole(
    onTestFinished,
    browser,
    world.dataDir,
    { route: 'reports/editions' },
  );
  await edition.getByText(world.app.reports.editions.all()[0].uid).first().waitFor();

  await button('Create another edition…').click();
  await field('URL').fill('nowhere');
  await button('Create edition').click();
  await see('must be a web address');
  await field('URL').fill('');
  await field('Title').fill('Second thoughts');
  await button('Create edition').click();
  await edition.getByRole('heading', { name: 'Second thoughts' }).waitFor();
  expect(world.app.reports.editions.all().map(({ crawlId }) => crawlId)).toEqual([1, 1]);
  await button('Delete this edition').click();
  await button('Delete the edition').click();
  await page.getByTitle('Edition 1').waitFor();
  expect(world.app.reports.editions.all()).toMatchObject([{ id: 1 }]);

  await link('Compare').click();
  expect(await field('Later crawl').inputValue()).toBe('2');
  await field('Earlier crawl').selectOption('3');
  await page.reload();
  await see('are reversed');
  expect(faults).toEqual([]);
});

test('a dialog cannot be left while its action runs, and then shows the result', async () => {
  const world = await openWorld(onTestFinished, () => cardSite());
  await world.crawl(['a.demo']);
  const { page, button, see } = await openConsole(onTestFinished, browser, world.dataDir, {
    route: 'desk/look-up',
  });
  await page.getByRole('searchbox').fill('a.demo');
  await button('Look up').click();
  await button('Remove its data…').click();
  const release = tryLock(world.app.folder.maintenanceLock, 'exclusive');
  await button('Remove permanently').click();
  await page.getByRole('button', { name: 'Cancel', disabled: true }).waitFor();
  await page.keyboard.press('Escape');
  await page.evaluate(() => (location.hash = '#/crawls'));
  await page.waitForURL(/look-up/);
  release();
  await see('has been deleted from this data folder');
});
