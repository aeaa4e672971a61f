import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { ownCard } from '../support/cards';
import { launchBrowser, openConsole } from '../support/console';
import { openWorld, scratchFolder } from '../support/world';

let browser;
beforeAll(async () => (browser = await launchBrowser()));
afterAll(() => browser.close());

test('a comparison leads to the card and to a probe, and a crawl goes to a folder with no identity', async () => {
  let isLater = false;
  const world = await openWorld(onTestFinished, (host) =>
    isLater && host === 'gone.demo' ? {} : ownCard(host),
  );
  for (isLater of [false, true]) await world.crawl(['stays.demo', 'gone.demo']);
  const { page, button, see, download, command } = await openConsole(onTestFinished, browser, world.dataDir, {
    route: 'reports/compare',
  });
  await see('1 gone (1 withdrawn)');
  await button('Open the card in crawl 1').click();
  await see('https://gone.demo/.well-known/agent-card.json');
  await page.goBack();
  await button('Probe the site now').click();
  await see('gone.demo has no counted card');

  await command('crawls');
  await page.getByRole('link', { name: 'Crawl 1' }).click();
  const file = await download('Export');
  const reviewer = await openConsole(onTestFinished, browser, scratchFolder(onTestFinished));
  await reviewer.command('import a crawl');
  await reviewer.page.locator('input[type=file]').setInputFiles(world.listFile(['a.demo']));
  await reviewer.button('Import the crawl').click();
  await reviewer.see('This is not a crawl file');
  await reviewer.page.locator('input[type=file]').setInputFiles(file);
  await reviewer.button('Import the crawl').click();
  await reviewer.see('Imported from TestBot. Canvass checked');
  await reviewer.button('Cards').click();
  await reviewer.see('gone.demo');
  expect(reviewer.faults).toEqual([]);
});

test('the palette reaches every screen, section and settings panel by its visible name', async () => {
  const world = await openWorld(onTestFinished, {});
  const { page, command } = await openConsole(onTestFinished, browser, world.dataDir);
  const linksIn = (label) =>
    page
      .locator(`nav[aria-label="${label}"] a`)
      .evaluateAll((links) => links.map((link) => [link.textContent, link.hash]));
  const reached = async (name) => {
    await page.evaluate(() => (location.hash = '#/crawls/new'));
    await command(name);
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    return page.evaluate(() => location.hash);
  };
  await page.getByRole('heading').first().waitFor();
  let count = 0;
  for (const [screen, screenHash] of await linksIn('Screens')) {
    expect([screen, await reached(screen)]).toEqual([screen, screenHash]);
    for (const [section, hash] of await linksIn('Sections')) {
      if (section === screen) continue;
      expect([section, await reached(section)]).toEqual([section, hash]);
      count++;
      if (screen !== 'Settings') continue;
      await page.getByRole('heading', { level: 2 }).first().waitFor();
      for (const panel of await page.getByRole('heading', { level: 2 }).allTextContents())
        expect([panel, await reached(panel)]).toEqual([panel, hash]);
    }
  }
  expect(count).toBe(20);
});
