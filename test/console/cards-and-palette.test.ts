import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { page as sitePage } from '../../electron/demo/site';
import { CARD_PATH } from '../../shared/census/method';
import { launchBrowser, openConsole } from '../support/console';
import { cardSite, openWorld, routes } from '../support/world';

let browser;
beforeAll(async () => (browser = await launchBrowser()));
afterAll(() => browser.close());

const openAt = (world, route) => openConsole(onTestFinished, browser, world.dataDir, { route });
const hasFocusInMain = (page) =>
  page.waitForFunction(() => document.querySelector('main').contains(document.activeElement));

test('a verification belongs to its key and its card, and the key outlives an edit', async () => {
  const { key, cards } = JSON.parse(readFileSync('test/cards/data/sdk-signed.json', 'utf8'));
  const card = cards['python 1.1.0, accents'];
  const { page, field, button, see, command } = await openAt(await openWorld(onTestFinished, {}), 'settings');
  await command('valid');
  await field('An Agent Card').fill(JSON.stringify(card));
  await field('Public key').fill(JSON.stringify(key));
  await button('Verify 1 signature').click();
  await see('Signature 1 is verified');
  await field('Public key').fill(`${JSON.stringify(key)} `);
  expect(await page.getByText('is verified').count()).toBe(0);

  await field('An Agent Card').fill(JSON.stringify({ ...card, url: 'https://swapped.demo' }));
  await see('A hybrid');
  await button('Verify 1 signature').click();
  await see('covers only a part');
  expect(await page.locator('.notice', { hasText: 'Signature 1' }).getAttribute('data-tone')).toBe('warning');

  const buffer = Buffer.from(`\ufeff${JSON.stringify(card)}`, 'utf16le');
  await page
    .locator('input[type=file]')
    .setInputFiles({ name: 'card.json', mimeType: 'application/json', buffer });
  await see(/^Invalid.*does not count/);
});

test('a body is shown as served, a deleted probe comes back, and the focus is never lost', async () => {
  const body = '{"n": 12345678901234567890, "n": 1.0}';
  const world = await openWorld(onTestFinished, {
    'odd.demo': routes({ [CARD_PATH]: sitePage('application/json', body) }),
    'a.demo': cardSite(),
  });
  await world.crawl(['a.demo']);
  const { page, field, button, link, see, command } = await openAt(world, 'settings');
  await command('probe odd.demo');
  await see('neither card shape');
  await page.getByRole('tab', { name: 'Request' }).click();
  expect(await field("The response's body").textContent()).toBe(body);

  await button('Save').click();
  await button('Saved').waitFor();
  const saved = world.app.probes.saved();
  await button('Saved probes').click();
  await button('Delete the probe of odd.demo').click();
  await button('Delete the probe of odd.demo').waitFor({ state: 'detached' });
  await hasFocusInMain(page);
  await button('Undo').click();
  await button('odd.demo').click();
  await see('neither card shape');
  await hasFocusInMain(page);
  expect(world.app.probes.saved()).toEqual(saved);

  await link('Cards').click();
  await page.getByRole('row', { name: /a.demo/ }).click();
  await button('Close the card').click();
  await page.waitForFunction(() => document.activeElement.role === 'grid');
  await page.getByRole('searchbox').fill('x'.repeat(3_000));
  await see('Nothing matches');
  await button('Clear filters').click();
  await hasFocusInMain(page);

  await command('opt');
  await see('Add to the list');
});

test('choosing a finding moves the editor to its line', async () => {
  const { field, button } = await openAt(await openWorld(onTestFinished, {}), 'reports/validator');
  await field('An Agent Card').fill(`{"supportedInterfaces": [],${'\n'.repeat(200)}  "version": 1\n}`);
  await button(/version · line 201:3/).click();
  expect(
    await field('An Agent Card').evaluate((editor) => [
      editor.value.slice(editor.selectionStart, editor.selectionEnd),
      editor.scrollTop > 0,
    ]),
  ).toEqual(['"version": 1', true]);
});
