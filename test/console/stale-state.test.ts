// What a screen shows after the thing that it showed has changed or gone.
import { relative } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startCli } from '../support/cli';
import { launchBrowser, openConsole } from '../support/console';
import { cardSite, numbered, openWorld, until } from '../support/world';

let browser;
beforeAll(async () => (browser = await launchBrowser()));
afterAll(() => browser.close());

const openAt = (world, route, lagMs) => openConsole(onTestFinished, browser, world.dataDir, { route, lagMs });

test('a removed card is not offered, and a deleted crawl or edition is not kept as a choice', async () => {
  const world = await openWorld(onTestFinished, () => cardSite());
  for (const names of [['a.demo'], ['a.demo', 'b.demo']]) await world.crawl(names);
  await world.app.reports.createEdition(1, false);
  const { page, button, field, link, see, faults } = await openAt(world, 'crawls/2', 400);
  await button('Show 2 cards').waitFor();
  await world.app.desk.removals.remove('b.demo', { optOut: true });
  await see('1 card was removed on request');
  await button('Show 1 card').waitFor();

  await button('Crawl again…').click();
  await see('b.demo');
  world.app.crawls.delete(2);
  await see('No list yet');
  expect(await button('Start crawl').isDisabled()).toBe(true);
  await field('The crawl whose list to use').selectOption('1');
  await page.getByRole('region', { name: 'Preview' }).getByText('a.demo').waitFor();

  await link('Reports').click();
  await link('SQL').click();
  await field('Run it on').selectOption('1');
  await link('Editions').click();
  await button('Delete this edition').click();
  await button('Delete the edition').click();
  await link('SQL').click();
  await button('Run').click();
  await see(/1 row in/);
  expect(faults).toEqual([]);
});

test('the list of crawls shows a crawl that has stopped as stopped, with its unprocessed domains', async () => {
  const world = await openWorld(onTestFinished, () => cardSite({ replyMs: 1_000 }));
  const { page, server, see } = await openAt(world, 'crawls', 1_000);
  const run = startCli(world.dataDir, ['crawl', world.listFile(numbered(5_000))]);
  onTestFinished(() => void run.child.kill('SIGKILL'));
  await see(/^Running$/);
  await until(() => world.app.crawls.get().checked > 0);
  run.child.kill('SIGSTOP');
  await see(/^Not responding$/);
  run.child.kill('SIGKILL');
  await see(/^Paused$/);
  const { unprocessed } = world.app.crawls.get();
  expect(unprocessed).toBeGreaterThan(0);
  await page.getByRole('row').last().getByRole('cell').nth(4).getByText(String(unprocessed)).waitFor();

  await world.app.crawls.resume(1);
  await see(/^Running$/);
  server.child.kill('SIGKILL');
  await see(/^Unknown$/);
});

test('a relative path is saved whole, and input over a limit is named in plain words', async () => {
  const world = await openWorld(onTestFinished, {});
  const { button, field, see } = await openAt(world, 'settings/network');
  const authority = world.file('another.pem', world.web.address.authority);
  await field('Extra certificate authority').fill(relative('.', authority));
  await button('Save network settings').click();
  await see('Saved.');
  expect(world.app.settings.network().caFile).toBe(authority);
  await field('DNS server').fill('1'.repeat(3_000));
  await button('Save network settings').click();
  await see('The DNS server is over the limit of 2,000 characters.');
});

test('the restore dialog lists the backups, and names a damaged one in plain words', async () => {
  const world = await openWorld(onTestFinished, {}, { identity: false });
  await world.app.backups.create();
  const { button, field, see } = await openAt(world, 'crawls');
  await button('Restore a backup').click();
  await button('Restore…').click();
  await see('The backup was made on');
  await field('Backup file').fill(world.file('notes.zip', 'Not a zip'));
  await see('is not a Canvass backup: it is not a complete zip file.');
});

test("a removal shows its receipt although the case no longer has the site's row", async () => {
  const world = await openWorld(onTestFinished, () => cardSite());
  await world.crawl(['a.demo']);
  const { cases } = world.app.desk;
  const request = { kind: 'removal', domains: ['a.demo'], sender: null, subject: '', message: '' };
  const id = cases.open({ ...request, receivedOn: '2026-01-05' });
  const { page, button, see, faults } = await openAt(world, `desk/cases/${id}`);
  await button('Remove its data…').click();
  cases.change(id, { domains: [] });
  // Any opt-out makes the console ask for its data again.
  world.app.desk.optOuts.add([{ entry: 'b.demo' }]);
  await page.locator('.case-domain').waitFor({ state: 'detached' });
  await button('Remove permanently').click();
  await see('All content from a.demo has been deleted');
  expect(faults).toEqual([]);
});
