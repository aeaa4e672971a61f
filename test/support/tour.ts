/**
 * Walks the demo through every screen, and calls `stop` with a name at each. The accessibility test and
 * the screenshot script share it.
 */
export async function tourDemo(ui, stop) {
  const { page, button, link, field, see } = ui;
  await see('Welcome to Canvass');
  await stop('welcome');

  await button('Try the demo').click();
  await page.getByRole('button', { name: /^Connection failed, all ranks: [12]\d\d/ }).click();
  await stop('crawl-running');
  await see(/^Finished$/);
  await page.getByRole('button', { name: /^Timed out, all ranks/ }).click();
  await stop('crawl');

  await link('All crawls').click();
  await button('New crawl').click();
  await page.getByRole('radio', { name: 'Random sample' }).check();
  await see('100 of 800');
  await see('is sound and writable');
  await stop('new-crawl');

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
  await button('Barred by robots.txt').click();
  await see('Only search engines');
  await stop('probe-robots');

  await page.keyboard.press('Control+k');
  await page.keyboard.type('www.gov.uk');
  await stop('palette');
  await page.getByRole('option', { name: /^Opt out/ }).click();
  await field('Names').fill('www.gov.uk\nhttps://shop.example.org/contact\nintranet');
  await see('is not a public domain name');
  await stop('opt-outs');

  await link('Settings').click();
  await see('Every request carries this');
  await stop('settings-identity');
  for (const [section, text] of [
    ['Network', 'is sound and writable'],
    ['Data', 'Switching moves nothing'],
    ['Appearance', 'Runtime'],
  ]) {
    await link(section).click();
    await see(text);
    await stop(`settings-${section.toLowerCase()}`);
  }
}
