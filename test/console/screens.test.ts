import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { jsonPage, page as sitePage } from '../../electron/demo/site';
import { CARD_PATH } from '../../shared/census/method';
import { startCli } from '../support/cli';
import { launchBrowser, openConsole } from '../support/console';
import { htmlPage, startBrowser } from '../support/visits';
import { CARD, cardSite, numbered, openWorld, routes, until } from '../support/world';

let browser;
beforeAll(async () => (browser = await launchBrowser()));
afterAll(() => browser.close());

const openAt = (world, route) => openConsole(onTestFinished, browser, world.dataDir, { route });

test("shows the command line's crawl on every screen, leads to a recent domain, and pauses it", async () => {
  const world = await openWorld(onTestFinished, () => ({ replyMs: 1_000 }));
  const { page, link, button, see } = await openAt(world, 'settings');
  const run = startCli(world.dataDir, ['crawl', world.listFile(numbered(5_000)), '--json']);
  await page.getByRole('contentinfo').getByText('Crawl 1').click();
  await see('run by another process');
  await button('Pause').click();
  expect(JSON.parse((await run.done).stdout)).toMatchObject({ state: 'paused', unprocessed: 0 });

  await button('Resume').click();
  await button(/^HTTP error, all ranks/).click();
  await see('They are not stored');
  await page
    .getByRole('group', { name: 'Latest domains' })
    .getByRole('button')
    .first()
    .dispatchEvent('click');
  await button('Probe').click();
  await see('answers with status 404');
  await link('Crawls').click();
  await see(/^Running$/);
});

test('a card full of markup shows as text, and nothing that it names is loaded', async () => {
  const markup = '<img src=https://a.demo/pixel onerror="document.title=1"><script>alert(1)</script>';
  const card = {
    ...CARD,
    name: markup,
    description: `quokka ${markup}`,
    iconUrl: 'https://a.demo/icon.png',
    provider: { organization: markup },
    skills: [{ name: markup }],
    capabilities: { [markup]: true },
  };
  const world = await openWorld(onTestFinished, {
    'a.demo': routes({ [CARD_PATH]: jsonPage(card) }),
    'b.demo': cardSite(),
  });
  await world.crawl(['a.demo', 'b.demo']);
  const { page, field, button, see, download, faults } = await openAt(world, 'cards');

  await see('2 cards');
  await page.keyboard.press('Control+f');
  await page.keyboard.type('quok "');
  await see(/^1 card$/);
  await page.getByRole('grid').press('j');
  await page.getByRole('heading', { name: markup }).waitFor();
  await page.getByRole('tab', { name: 'JSON' }).click();
  expect(JSON.parse(await field("The card's JSON").textContent())).toEqual(card);
  expect(JSON.parse(readFileSync(await download('JSON'), 'utf8'))).toMatchObject([
    { domain: 'a.demo', card },
  ]);

  await button('Clear filters').click();
  await page.getByRole('checkbox', { name: /^<img/ }).check();
  await see(/^1 card$/);
  expect(
    readFileSync(await download('CSV'), 'utf8')
      .trim()
      .split('\r\n'),
  ).toHaveLength(2);
  expect([
    faults,
    await page.locator('main img, main script, main a[href^=http]').count(),
    world.log.requests.length,
  ]).toEqual([[], 0, 4]);
});

test('a probe fills as it runs, and can be copied, exported, saved and reopened', async () => {
  const world = await openWorld(onTestFinished, { 'a.demo': cardSite({ replyMs: 1_200 }) });
  const { page, field, button, see, download, clipboard } = await openAt(world, 'probe');
  await field('A domain or a URL').fill('a.demo');
  await page.keyboard.press('Enter');
  await button(/robots.txt/).waitFor();
  expect(await page.getByRole('region', { name: 'Verdict' }).count()).toBe(0);
  await see('a.demo serves a v1.0 Agent Card');
  await see('The first card path already gave a card');

  await button(/agent-card.json/).click();
  await button('Copy as curl').click();
  expect(await clipboard()).toMatch(
    /^curl .*'https:\/\/a.demo\/.well-known\/agent-card.json'[^]*User-Agent: TestBot/,
  );
  const { log } = JSON.parse(readFileSync(await download('Export HAR'), 'utf8'));
  expect(log.entries.map(({ response }) => response.status)).toEqual([404, 200]);

  await button('Save').click();
  await button('Saved').waitFor();
  await page.reload();
  await button('a.demo').click();
  await page.getByRole('tab', { name: 'Certificate' }).click();
  await see('CN=Simulated Web Root');
  expect(world.log.requests).toHaveLength(2);
});

test('opt-outs can be pasted, edited, deleted and undone, in a list of 50,000', async () => {
  const world = await openWorld(onTestFinished, {});
  const { optOuts } = world.app.desk;
  optOuts.add(numbered(50_000).map((entry) => ({ entry, requestedOn: '2020-01-01' })));
  const { page, field, button, see } = await openAt(world, 'desk/opt-outs');
  await see('50,000 entries');
  await page.getByRole('grid').press('End');
  await page.getByRole('row', { name: /site9999.demo/, selected: true }).waitFor();
  expect(await page.getByRole('row').count()).toBeLessThan(60);
  await button('Close the entry').click();

  await field('Names').fill('new-a.demo, https://www.new-b.demo/x\nnonsense');
  await field('Reason').fill('Asked twice');
  await button('Opt out 2 names').click();
  await see('50,002 entries');
  expect(await field('Names').inputValue()).toBe('nonsense');

  await field('Search the opt-outs').fill('shop.new-b.demo');
  await page.getByRole('row', { name: /new-b.demo Asked twice/ }).click();
  await button('Delete the opt-out').click();
  await see('Nothing matches');
  expect(optOuts.covering('new-b.demo')).toBeNull();
  await button('Undo').last().click();
  await until(() => optOuts.covering('new-b.demo')?.reason === 'Asked twice');
});

test('a refused setting and a lost connection each say what to do, and keep what was typed', async () => {
  const world = await openWorld(onTestFinished, {});
  const { page, field, button, link, see, server } = await openAt(world, 'settings/appearance');
  await page.getByRole('radio', { name: 'Dark' }).click();
  await until(() => world.app.settings.theme() === 'dark');

  await link('Data folder').click();
  await field('Folder').fill(join(world.scratch, 'other'));
  await button('Switch to this folder…').click();
  await field('What to bring').selectOption('nothing');
  await button('Switch without them').click();
  await link('No identity').waitFor();

  await link('Network').click();
  await field('DNS server').fill('my resolver');
  await button('Save network settings').click();
  await see('is not an IP address');
  server.child.kill('SIGKILL');
  await see('The connection is lost');
  await button('Save network settings').click();
  await see('try again when it is back');
  expect(await field('DNS server').inputValue()).toBe('my resolver');
});

test('without the token, the page shows no data and says where to get it', async () => {
  const { page, see, server } = await openAt(await openWorld(onTestFinished, {}), 'crawls');
  await page.goto(server.url.replace(/token=.*/, 'token=wrong'));
  await see('Not connected');
  expect(await page.getByText('TestBot').count()).toBe(0);
});

test('a visit waits for a confirmation in the console, and sends only what was approved', async () => {
  const post = (path) =>
    `await fetch('${path}', { method: 'POST', body: '{"token":"abc"}' }).catch(() => {});`;
  const contact = sitePage(
    'text/html',
    `Write to us<script type=module>${post('/yes')}${post('/no')}</script>`,
  );
  const world = await openWorld(onTestFinished, { 'a.demo': routes({ '/contact': contact }) });
  const { page, field, button, see } = await openAt(world, 'visits');
  await field('Pages').fill('a.demo/contact');
  await page.getByLabel(/^Allow requests/).check();
  await button('Start the visit').click();
  await see('Send POST https://a.demo/yes?');
  await see('{"token":"••••"}');
  await button('Approve').click();
  await see('Send POST https://a.demo/no?');
  await button('Decline').click();
  await see('log intact');
  await page.getByRole('tab', { name: 'Pages' }).click();
  await see('Write to us');
  expect(world.log.requests.filter(({ method }) => method === 'POST').map(({ path }) => path)).toEqual([
    '/yes',
  ]);
});

test('the console answers the questions of a browser that another process governs', async () => {
  const world = await openWorld(onTestFinished, {
    'a.demo': routes({ '/': htmlPage('Shop'), '/buy': htmlPage('Done') }),
  });
  const { button, see } = await openAt(world, 'crawls');
  const { cdpUrl } = await startBrowser(onTestFinished, world, '--scope', 'act');
  const tab = await (await chromium.connectOverCDP(cdpUrl)).newPage();
  await tab.goto('https://a.demo/');
  const bought = tab.evaluate(`fetch('/buy', { method: 'POST' }).then(({ status }) => status)`);
  await see('Visit 1 is waiting for you.');
  await button('Answer…').click();
  await button('Approve').click();
  expect(await bought).toBe(200);
});
