import { expect, onTestFinished, test } from 'vitest';
import { startCli } from '../support/cli';
import { launchBrowser, openConsole } from '../support/console';
import { byOutcome, cardSite, numbered, openWorld, until } from '../support/world';

test('an angry email becomes a look-up, a signature check, a removal, an opt-out and a reply, while a crawl runs', async () => {
  let isHeld = false;
  const world = await openWorld(onTestFinished, () => cardSite({ replyMs: isHeld ? 3_000 : 0 }));
  await world.crawl(['angry.demo']);
  const { headers } = world.log.requests[0];
  const email = [
    'From: ops@agency.demo',
    'Subject: STOP',
    '',
    'Stop hitting https://angry.demo and delete what you have.',
    `Seen at ${new Date().toISOString()}`,
    ...['signature-agent', 'signature-input', 'signature'].map((name) => `${name}: ${headers[name]}`),
  ].join('\n');

  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const { page, field, button, link, see, clipboard, faults } = await openConsole(
    onTestFinished,
    browser,
    world.dataDir,
    { route: 'desk/cases' },
  );
  isHeld = true;
  const crawl = startCli(world.dataDir, [
    'crawl',
    world.listFile([...numbered(900), 'angry.demo']),
    '--json',
  ]);
  await until(() => world.log.requests.length > 10);

  await field('The email').fill(email);
  await see('ops@agency.demo, is not at angry.demo');
  await button('Open the case').click();
  await button('Look up').click();
  await see('angry.demo, crawl 1');
  await link('Case 1').click();
  await page.getByRole('tab', { name: 'Was this us?' }).click();
  await button('Check the signature').click();
  await see('which matches the log');
  await page.getByRole('tab', { name: 'Request' }).click();
  await button('Remove…').click();
  await button('Remove for good').click();
  await see('Removed: 1 stored card');
  await button('Done').click();
  await see(/^Opted out$/);
  await page.getByRole('tab', { name: 'Reply' }).click();
  await button('Copy reply').click();
  expect(await clipboard()).toMatch(
    /It was ours[^]*we deleted every stored copy[^]*angry.demo is on our opt-out list/,
  );

  isHeld = false;
  expect(byOutcome(JSON.parse((await crawl.done).stdout))).toEqual({ 'card-v1': 900, 'opted-out': 1 });
  expect([world.sentTo('angry.demo').length, faults]).toEqual([2, []]);
});
