import { expect, onTestFinished, test } from 'vitest';
import { forwardingToWww } from '../../electron/demo/demo-web';
import { jsonPage, page as sitePage } from '../../electron/demo/site';
import { CARD_PATH } from '../../shared/census/method';
import { startCli } from '../support/cli';
import { launchBrowser, openConsole } from '../support/console';
import { CARD, byOutcome, cardSite, numbered, openWorld, routes, until } from '../support/world';

const ANGRY_SITE = {
  'angry.demo': forwardingToWww('angry.demo'),
  'www.angry.demo': routes({
    [CARD_PATH]: jsonPage(CARD),
    '/contact': sitePage('text/html', '<h1>Contact</h1><p>Our agency writes from ops@agency.demo.'),
  }),
};

/** It quotes a request to the www. form, and does not say so. */
function angryEmail({ headers }) {
  return [
    'From: ops@agency.demo',
    'Subject: STOP',
    '',
    'Stop hitting https://angry.demo and delete what you have.',
    `Seen at ${new Date().toISOString()}`,
    ...['signature-agent', 'signature-input', 'signature'].map((name) => `${name}: ${headers[name]}`),
  ].join('\n');
}

test('an angry email becomes a look-up, a visit, a signature check, a removal, an opt-out and a reply, while a crawl runs', async () => {
  let replyMs = 3_000;
  const world = await openWorld(onTestFinished, (host) => ANGRY_SITE[host] ?? cardSite({ replyMs }));
  await world.crawl(['angry.demo']);
  world.app.desk.team.declareOnlyMachine(true);
  const email = angryEmail(world.log.requests.at(-1));
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const { page, field, button, link, see, clipboard, faults } = await openConsole(
    onTestFinished,
    browser,
    world.dataDir,
    { route: 'desk/cases' },
  );
  const tab = (name) => page.getByRole('tab', { name }).click();
  const crawl = startCli(world.dataDir, [
    'crawl',
    world.listFile([...numbered(900), 'angry.demo']),
    '--json',
  ]);
  await until(() => world.log.requests.length > 10);

  await field('The email').fill(email);
  await page.getByRole('radio', { name: 'Removal' }).check();
  await page.getByRole('checkbox', { name: 'angry.demo' }).check();
  await see('ops@agency.demo, does not belong to angry.demo');
  await button('Create the case').click();
  await button('Look up').click();
  await see('angry.demo, crawl 1');

  await button('Visit…').click();
  expect(await page.getByLabel(/^Text only/).isChecked()).toBe(true);
  await button('Start the visit').click();
  await see('log intact');
  await tab('Pages');
  await see('Our agency writes from ops@agency.demo');
  expect(world.log.requests.findLast(({ path }) => path === '/contact').headers['user-agent']).toContain(
    'AgentClient/',
  );
  const sentBeforeOptOut = world.sentTo('angry.demo').length;

  await link('Support').click();
  await button('Case 1').click();
  await tab('Was this us?');
  await button('Check the request').click();
  await see('We signed it for www.angry.demo');
  await tab('Request');
  await button('Remove its data…').click();
  await button('Remove permanently').click();
  await see(/Removed: 1 stored card, 0 saved probes and [1-9]\d* audit entries/);
  await button('Done').click();
  await see(/^Opted out$/);
  expect(await button('Visit…').isDisabled()).toBe(true);
  await tab('Reply');
  await button('Copy reply').click();
  expect(await clipboard()).toMatch(
    /It was ours[^]*we deleted every stored copy[^]*angry.demo is on our opt-out list/,
  );
  await button('Close the case').click();
  await button('Closed').waitFor();

  expect(world.app.crawls.get(2).state).toBe('running');
  replyMs = 0;
  expect(byOutcome(JSON.parse((await crawl.done).stdout))).toEqual({ 'card-v1': 900, 'opted-out': 1 });
  expect([world.sentTo('angry.demo').length, faults]).toEqual([sentBeforeOptOut, []]);
});

test('an email in any language goes from paste to a true reply by keyboard', async () => {
  const world = await openWorld(onTestFinished, () => cardSite());
  await world.crawl(['laden.demo']);
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const { page, field, button, see, clipboard } = await openConsole(onTestFinished, browser, world.dataDir, {
    route: 'desk/cases',
  });
  const tabTo = async (target) => {
    await target.waitFor();
    for (
      let presses = 0;
      !(await target.evaluate((element) => element === document.activeElement));
      presses++
    ) {
      expect(presses).toBeLessThan(25);
      await page.keyboard.press('Tab');
    }
  };
  await field('The email').focus();
  await page.evaluate(() =>
    navigator.clipboard.writeText(
      'Von: abuse@rack.net\nDatum: 5. Januar 2026\n\nUnser Kunde laden.demo und 192.0.2.0/24 möchten keine Anfragen mehr.',
    ),
  );
  await page.keyboard.press('Control+v');
  await see('We hold a card.');
  await page.keyboard.type('o12');
  await page.keyboard.press('Enter');
  await see('Case 1: Opt-out');
  await page.getByTitle('1 overdue').waitFor();
  await page.getByText('Closed', { exact: true }).click();
  await see('Close the case without an opt-out?');
  await page.keyboard.press('Escape');
  await tabTo(button('Opt out all 2'));
  await page.keyboard.press('Enter');
  await see(/^Opted out$/);
  await page.getByRole('tab', { name: 'Request' }).focus();
  for (const name of ['Was this us?', 'Reply']) {
    await page.keyboard.press('ArrowRight');
    await page.getByRole('tab', { name, selected: true }).waitFor();
  }
  await tabTo(button('Copy reply'));
  await page.keyboard.press('Enter');
  await until(async () =>
    /laden.demo is on our opt-out list[^]*192.0.2.0\/24 is on our opt-out list/.test(await clipboard()),
  );
  expect(world.app.desk.optOuts.entryFor('rack.net')).toBeNull();
});
