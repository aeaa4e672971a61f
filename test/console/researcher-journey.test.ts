import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { unzip } from '../../electron/base/zip';
import { launchBrowser, openConsole } from '../support/console';
import { hostedKit } from '../support/hosted-kit';
import {
  byOutcome,
  cardSite,
  filesHolding,
  numbered,
  openWorld,
  routes,
  text,
  until,
} from '../support/world';

const NAMES = numbered(600);

/** As a German spreadsheet saves it. Every tenth rank is used, so there are two ranges. */
const SPREADSHEET = [
  '\ufeffUnsere Liste;',
  ';',
  'Domain;Rang',
  ...NAMES.map((name, index) => `${name.toUpperCase()};${(10 * index + 1).toLocaleString('de')}`),
].join('\r\n');

/** The failures are answers, and rank best. A timeout would be left unprocessed if this machine stalled during it. */
function listedSite(host, replyMs) {
  const index = NAMES.indexOf(host);
  if (index < 0) return undefined;
  if (index < 6) return routes({ '/robots.txt': text('User-agent: *\nDisallow: /') });
  if (index < 8) return routes({ '/robots.txt': { status: 500 } });
  return index % 10 === 0 ? cardSite({ replyMs }) : { replyMs };
}

test(
  'a researcher goes from a first start to a checked edition and a comparison',
  { timeout: 300_000 },
  async () => {
    let operatorSite;
    let replyMs = 0;
    const world = await openWorld(
      onTestFinished,
      (host) => (host === 'operator.demo' ? operatorSite : listedSite(host, replyMs)),
      { identity: false },
    );
    const { crawls } = world.app;
    const browser = await launchBrowser();
    onTestFinished(() => browser.close());

    const first = await openConsole(onTestFinished, browser, world.dataDir);
    {
      const { page, field, button, link, see, download, command, startCrawl } = first;
      await field('Bot name').fill('YourBotName');
      await field('Policy URL').fill('https://operator.demo/bot');
      await field('Contact email').fill('bot@operator.demo');
      await button('Save and continue').click();
      await link('publish the site kit').click();
      const kit = await unzip(readFileSync(await download('Export the site kit')));
      operatorSite = hostedKit((path) => kit[`operator.demo${path}`]?.toString());
      await button('Check my site').click();
      await see('names the bot, the opt-out and the contact');
      await see('Your published list of public keys is complete');

      await command('new crawl');
      await page.getByRole('radio', { name: 'File' }).check();
      await page.locator('input[type=file]').setInputFiles(world.file('Liste.csv', SPREADSHEET));
      await see('is a title or a header, and was skipped: "Unsere Liste"');
      await page.getByRole('radio', { name: 'Random sample' }).check();
      await field('Domains per rank range').fill('0');
      await see('The size must be from 1');
      await field('Domains per rank range').fill('40');
      await field('Random seed').fill('');
      await see('The random seed must be from 0');
      await field('Random seed').fill('7');
      await see('40 of 500');
      await startCrawl();
      await see(/^Finished$/);
      expect(crawls.get(1)).toMatchObject({ listed: 80, checked: 80 });

      world.log.requests.length = 0;
      replyMs = 500;
      await button('Crawl the whole list…').click();
      await startCrawl();
      await button('Blocked by robots.txt, all ranks: 8').waitFor();
      await button('Pause').click();
      await see(/^Paused$/);
      expect(crawls.get(2)).toMatchObject({
        listed: 600,
        unprocessed: 0,
        list: { name: 'Liste.csv', sha256: crawls.get(1).list.sha256, sample: null },
      });
      first.server.child.kill('SIGINT');
      expect((await first.server.done).code).toBe(0);
    }

    const { page, button, link, see, download, command, edition, faults } = await openConsole(
      onTestFinished,
      browser,
      world.dataDir,
    );
    await see(/^paused at \d/);
    const sentBefore = world.log.requests.length;
    await command('resume');
    await until(() => world.log.requests.length > sentBefore + 30);
    world.web.offline = true;
    await see('The crawl is waiting, and will continue automatically');
    world.web.offline = false;
    replyMs = 0;
    await see(/^Finished$/);
    await page
      .getByRole('region', { name: 'Interruptions' })
      .getByText('No network or DNS connection')
      .waitFor();
    await see('Unprocessed domains were not checked');

    const whole = crawls.get(2);
    const cards = byOutcome(whole)['card-v1'];
    expect(byOutcome(whole)).toEqual({
      'card-v1': cards,
      'robots-disallowed': 8,
      'http-error': 600 - whole.unprocessed - cards - 8,
    });
    expect(world.repeatedUrls()).toBe(0);

    await button('Blocked by robots.txt, all ranks: 8').click();
    expect(
      await page.getByRole('region', { name: 'Blocked by robots.txt' }).locator('summary').allTextContents(),
    ).toEqual([expect.stringMatching(/^rules.*6$/), expect.stringMatching(/^500.*2$/)]);

    await button('Open the report').click();
    const total = async (rows, role) =>
      (await rows.last().getByRole(role).allTextContents()).slice(1, 4).map(parseFloat);
    await edition.locator('#adoption').waitFor();
    const published = await total(edition.locator('#adoption').getByRole('row'), 'cell');
    expect(published).toEqual([whole.checked, cards, expect.closeTo((100 * cards) / whole.checked, 1)]);
    const files = await unzip(readFileSync(await download('Download the edition')));
    await button('Query its data').click();
    await see(/rows in/);
    await page.getByRole('textbox').fill(/-- adoption: .*\n([^;]*)/.exec(files['queries.sql'])[1]);
    await button('Run').click();
    await see(/^3 rows in/);
    expect(await total(page.getByRole('row'), 'gridcell')).toEqual([
      whole.checked,
      cards,
      expect.closeTo((100 * cards) / whole.checked, 5),
    ]);

    await link('Compare').click();
    await see('different settings: samples');
    await see('the table shows shares');
    await see(/\d+ on domains that only one crawl checked/);
    expect(
      await page
        .getByRole('row', { name: /^Blocked by robots.txt/ })
        .getByRole('cell')
        .nth(1)
        .textContent(),
    ).toBe(`${Number(((100 * 8) / whole.checked).toFixed(1))}%`);

    expect(faults).toEqual([]);
    expect(filesHolding(world.dataDir, NAMES[11]).filter((file) => !file.startsWith('lists'))).toEqual([]);
  },
);
