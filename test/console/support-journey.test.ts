import { expect, onTestFinished, test } from 'vitest';
import { forwardingToWww } from '../../electron/demo/behaviours';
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
  await see('ops@agency.demo, does not belong to angry.demo');
  await button('Create the case').click();
  await button('Look up').click();
  await see('angry.demo, crawl 1');

  await button('Visit…').click();
  await button('Start the visit').click();
  await see('log intact');
  await tab('Pages');
  await see('Our agency writes from ops@agency.demo');
  expect(world.log.requests.findLast(({ path }) => path === '/contact').headers['user-agent']).toContain(
    'AgentClient/',
  );
  const sentBeforeOptOut = world.sentTo('angry.demo').length;

  await link('Support').click();
  await link('Case 1').click();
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
