import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { page as sitePage } from '../../electron/demo/site';
import { launchBrowser, openConsole } from '../support/console';
import { cardSite, numbered, openWorld, routes, scratchFolder, until } from '../support/world';

let browser;
beforeAll(async () => (browser = await launchBrowser()));
afterAll(() => browser.close());

const EMAIL = `From: Ops <ops@angry.demo>
Sent: Tuesday, March 4, 2025 12:15 PM
Subject: Your bot

Delete what you hold about angry.demo.

Regards,
Ops, also of https://sister.demo`;

test('an email on one machine becomes a true reply, with the card gone from another', async () => {
  const world = await openWorld(onTestFinished, () => cardSite());
  await world.crawl(['angry.demo', 'calm.demo']);
  const open = (dataDir) => openConsole(onTestFinished, browser, dataDir, { route: 'desk/team' });
  const [lab, desk] = [await open(world.dataDir), await open(scratchFolder(onTestFinished))];
  async function pass(from, to, name, verb) {
    for (const ui of [from, to]) await ui.link('Team').click();
    await from.field("This machine's name").fill(name);
    await to.page.locator('input[type=file]').setInputFiles(await from.download('Export the team sync file'));
    await to.see(`Import the team sync file from ${name}?`);
    await to.button(verb).click();
  }
  async function reply() {
    await desk.link('Cases').click();
    await desk.page.getByRole('tab', { name: 'Reply' }).click();
    return desk.field('Reply to ops@angry.demo').inputValue();
  }
  await pass(lab, desk, 'Lab', 'Import');

  await desk.link('Cases').click();
  await desk.field('The email').fill(EMAIL);
  const ticks = ['angry.demo', 'sister.demo'].map((name) =>
    desk.page.getByRole('checkbox', { name }).isChecked(),
  );
  expect([...(await Promise.all(ticks)), await desk.field('Received').inputValue()]).toEqual([
    false,
    false,
    '2025-03-04',
  ]);
  await desk.page.getByRole('checkbox', { name: 'angry.demo' }).check();
  await desk.page.keyboard.press('r');
  await desk.button('Create the case').click();
  await desk.see('Overdue');
  await desk.button('Look up').click();
  await desk.button('Remove its data…').click();
  await desk.button('Remove permanently').click();
  await desk.see('Not yet confirmed on Lab');
  await desk.button('Done').click();
  expect(await reply()).toContain('The removal is not yet finished on all our systems');

  await pass(desk, lab, 'Support', 'Import and remove site data');
  await lab.see('Removed: 1 stored card');
  await lab.button('Done').click();
  expect((await world.app.cards.all(1)).map(({ card }) => card.domain)).toEqual(['calm.demo']);
  await pass(lab, desk, 'Lab', 'Import');
  await desk.see('All confirmed');
  expect(await reply()).toMatch(
    /we deleted every stored copy of the Agent Card of angry.demo. All our systems have applied that removal[^]*gets no more requests from us/,
  );
  expect([lab.faults, desk.faults]).toEqual([[], []]);
});

test('a double click closes one case, an edited reply outlives a reload, and a correction lapses with its email', async () => {
  const world = await openWorld(onTestFinished, {});
  const { cases } = world.app.desk;
  for (const name of ['a', 'b'])
    cases.open(await cases.propose(Buffer.from(`From: ops@${name}.demo\nStop crawling ${name}.demo.`)));
  const { page, field, button, see } = await openConsole(onTestFinished, browser, world.dataDir, {
    route: 'desk/cases',
  });
  await page.getByText('Closed', { exact: true }).dblclick({ delay: 150 });
  await page.getByRole('row', { name: /Closed/ }).waitFor();
  expect(cases.all().map(({ state }) => state)).toEqual(['open', 'closed']);
  await page.getByText('Waiting', { exact: true }).click();
  await page.getByRole('row', { name: /a.demo Waiting/ }).waitFor();

  await page.getByRole('tab', { name: 'Reply' }).click();
  await field('Reply to ops@a.demo').fill('My own words');
  await page.reload();
  await page.getByRole('tab', { name: 'Reply' }).click();
  expect(await field('Reply to ops@a.demo').inputValue()).toBe('My own words');

  await button('New case').click();
  await field('The email').fill('Stop crawling https://c.demo');
  await field('Other domains or IP ranges').fill('wrong.demo');
  await field('The email').fill('Stop crawling https://d.demo');
  await page.getByRole('checkbox', { name: 'd.demo' }).check();
  await button('Create the case').click();
  await see('Case 3');
  expect((await cases.get(3)).domains).toEqual(['d.demo']);
});

test('the welcome screen restores a backup, whose paused crawl asks before it resumes', async () => {
  const world = await openWorld(onTestFinished, () => cardSite({ replyMs: 200 }));
  const { id } = await world.start(numbered(300));
  await until(() => world.log.requests.length > 0);
  await world.app.crawls.stop(id);
  const { path } = await world.app.backups.create(join(world.scratch, 'b.zip'));
  const { page, field, button, see } = await openConsole(
    onTestFinished,
    browser,
    scratchFolder(onTestFinished),
  );
  await button('Restore a backup').click();
  await field('Backup file').fill(path);
  await see('None of your current data will be lost');
  await button('Restore').click();
  await button('Done').click();
  await page.getByText('paused at').click();
  await button('Resume…').click();
  await button('Confirm and resume').click();
  await see(/^Finished$/);
  expect(world.repeatedUrls()).toBe(0);
});

test("a visit's question shows on every screen", async () => {
  const post = `<script>fetch('/send', { method: 'POST' })</script>`;
  const world = await openWorld(onTestFinished, {
    'asks.demo': routes({ '/': sitePage('text/html', post) }),
  });
  const { page, button, link, see } = await openConsole(onTestFinished, browser, world.dataDir, {
    route: 'visits',
  });
  await page.getByRole('textbox').first().fill('asks.demo');
  await button('Start the visit').click();
  await see('Visit 1');
  await link('Settings').click();
  await button('Answer…').click();
  await button('Decline').click();
  await see('log intact');
  expect(world.sentTo('asks.demo')).not.toContain('/send');
});
