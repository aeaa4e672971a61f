import { openApp } from '../../electron/app/app';
import { demoEntries } from '../../electron/demo/demo-web';
import { cleanUps, scratchFolder } from './world';

const ANGRY_EMAIL = `From: operations@hosting-partner.demo
Date: ${new Date().toUTCString()}
Subject: Stop hitting our site

Your bot keeps turning up in the logs of https://www.${demoEntries()[0].host}/. Stop it, and delete what you have.

Regards,
Operations, https://hosting-partner.demo`;

async function colleaguesFile() {
  const cleanUp = cleanUps();
  const { desk, close } = openApp({ dataDir: scratchFolder(cleanUp.add) });
  await desk.removals.remove(demoEntries().filter(({ outcome }) => outcome === 'card-v1')[1].host, {
    optOut: true,
  });
  desk.optOuts.add([{ entry: 'quiet-bakery.demo' }]);
  const text = await desk.files.export('Support laptop');
  await close().then(cleanUp.undo);
  return Buffer.from(text);
}

/**
 * Walks the demo through every screen, and calls `stop` with a name at each. The accessibility test and
 * the screenshot script share it.
 */
export async function tourDemo(ui, stop) {
  const { page, button, link, field, see, startCrawl } = ui;
  await see('Welcome to Canvass');
  await stop('welcome');

  await button('Try the demo').click();
  await page.getByRole('button', { name: /^Connection failed, all ranks: [12]\d\d/ }).click();
  await stop('crawl-running');
  await see(/^Finished$/);
  await page.getByRole('button', { name: /^Timed out, all ranks/ }).click();
  await stop('crawl');

  await page.getByRole('region', { name: 'CDNs and bot challenges' }).scrollIntoViewIfNeeded();
  await stop('cdns');
  await link('All crawls').click();
  await button('Import a crawl…').click();
  await stop('import-crawl');
  await button('Cancel').click();
  await button('New crawl').click();
  await page.getByRole('radio', { name: 'Random sample' }).check();
  await see('100 of 800');
  await button('Run the check').click();
  await see('is intact and writable');
  await stop('new-crawl');

  await page.getByRole('radio', { name: 'Top ranks' }).check();
  await field('Number of top-ranked domains').fill('650');
  await field('Break the totals down by (optional)').fill('tld');
  await see('Totals are kept by');
  await see('Demo list, top 650');
  await startCrawl();
  await see('Crawl 2');
  await see(/^Finished$/);
  await link('Reports').click();
  await button('Create edition…').click();
  await field('Compare with an earlier crawl').selectOption('1');
  await stop('publish');
  await button('Create edition').click();
  await page
    .frameLocator('iframe')
    .getByText(/^Since the crawl of/)
    .waitFor();
  await stop('edition');
  await link('Compare').click();
  await see('What changed');
  await stop('compare');
  await page.getByRole('grid', { name: 'Cards that differ' }).scrollIntoViewIfNeeded();
  await stop('card-changes');
  await link('Trend').click();
  await page.getByRole('table', { name: 'Trend' }).waitFor();
  await stop('trend');
  await link('Reconcile').click();
  const theirs = { name: 'their-cards.txt', mimeType: 'text/plain', buffer: Buffer.from('unlisted.demo') };
  await page.locator('input[type=file]').setInputFiles(theirs);
  await page.getByRole('grid', { name: 'Card domains' }).waitFor();
  await stop('reconcile');
  await link('SQL').click();
  await button('Run').click();
  await see(/rows in/);
  await page.getByRole('gridcell').first().click();
  await stop('sql');
  await link('Card validator').click();
  await field('An Agent Card').fill(
    '{\n  "name": "Helper",\n  "url": "http://localhost:8080",\n  "skills": [{ "id": "ask" }]\n}',
  );
  await see('A card from before A2A 0.2.5');
  await stop('validator');

  await link('Crawls').click();
  await see('Demo list');
  await stop('crawls');

  await link('Cards').click();
  await page.getByRole('grid').waitFor();
  await stop('cards');
  await page.getByRole('row').nth(4).click();
  await see('Served at');
  await stop('card');

  await link('Probe').click();
  await stop('probe-start');
  await button('A redirect to another host').click();
  await see("For the site's owner");
  await stop('probe');
  await button('Saved probes').click();
  await button('Disallowed by robots.txt').click();
  await see('Only search engines');
  await stop('probe-robots');

  await page.keyboard.press('Control+k');
  await page.keyboard.type('www.gov.uk');
  await stop('palette');
  await page.getByRole('option', { name: /^Opt out/ }).click();
  await field('Names').fill('www.gov.uk\nhttps://shop.example.org/contact\nintranet');
  await see('is not a public domain name');
  await stop('opt-outs');

  await link('Cases').click();
  await field('The email').fill(ANGRY_EMAIL);
  await page.getByRole('radio', { name: 'Removal' }).check();
  await page.getByRole('checkbox', { name: demoEntries()[0].host }).check();
  await see('Make sure that they are authorised');
  await stop('new-case');
  await button('Create the case').click();
  await see('Case 1: Removal');
  await stop('case');
  await button('Look up').click();
  await see('Not opted out');
  await stop('look-up');
  await button('Case 1').click();
  await button('Remove its data…').click();
  await see('They do not change');
  await stop('removal');
  await button('Remove permanently').click();
  await see('The name remains in');
  await stop('receipt');
  await button('Done').click();
  await page.getByRole('tab', { name: 'Reply' }).click();
  await stop('reply');
  await link('Was this us?').click();
  await button('Check the request').click();
  await see('Cannot tell');
  await stop('was-this-us');
  await link('Opt-out history').click();
  await see('Removal, case 1');
  await stop('opt-out-history');
  await link('Team').click();
  await page
    .locator('input[type=file]')
    .setInputFiles({ name: 'desk.json', mimeType: 'application/json', buffer: await colleaguesFile() });
  await see('Remove permanently');
  await stop('desk-import');
  await button('Import and remove site data').click();
  await button('Done').click();
  await see('Other machines');
  await stop('team');

  await link('Visits').click();
  await stop('new-visit');
  await button('Start the visit').click();
  await see('log intact');
  await page
    .getByRole('row', { name: /contact/ })
    .last()
    .click();
  await stop('visit');
  await link('Publishers').click();
  await see('Most requested');
  await stop('publishers');
  await page.getByLabel('Rate agreed with the site (requests per second)').fill('0.250');
  await button('Save the rate').click();
  // The stored number takes the place of what was typed.
  await page.locator('input[value="0.25"]').waitFor();
  await link('Agent').click();
  await see('AgentClient/census-canvassdemo');
  await stop('agent');
  await page.getByLabel('Issuer').fill('https://login.example.org');
  await page.getByLabel('Grant ID (never a token)').fill('grant-4711');
  await button('Record the grant').click();
  await button('Withdraw').waitFor();
  await stop('agent-grant');
  await button('Withdraw').click();
  await see('The OAuth grant by which');

  await link('Settings').click();
  await see('Every request carries this');
  await stop('settings-identity');
  for (const [section, text] of [
    ['Keys and site kit', 'Crawls and probes'],
    ['Network', 'It contacts no listed site'],
    ['Backups', 'There are no backups'],
    ['Data folder', 'Moving the data'],
    ['Appearance', 'Runtime'],
  ]) {
    await link(section).click();
    await see(text);
    await stop(`settings-${section.toLowerCase().split(' ')[0]}`);
  }
  await link('Backups').click();
  await button('Back up now').click();
  await button('Restore…').click();
  await see('None of your current data will be lost');
  await stop('restore');
  await button('Cancel').click();
}
