import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { jsonPage, page as sitePage, redirectTo } from '../../electron/demo/site';
import { CARD_PATH, LEGACY_CARD_PATH, ROBOTS_PATH } from '../../shared/census/method';
import { launchBrowser, openConsole } from '../support/console';
import { CARD, cardSite, openWorld, routes, text } from '../support/world';

const SITES = {
  'moved.demo': routes({ [CARD_PATH]: redirectTo(`https://agents.moved.demo${CARD_PATH}`) }),
  'agents.moved.demo': cardSite(),
  'barred.demo': routes({
    [ROBOTS_PATH]: text('# No bots\nUser-agent: *\nDisallow: /\n'),
    [CARD_PATH]: jsonPage(CARD),
  }),
  'soft.demo': { reply: () => sitePage('text/html', '<!doctype html><h1>Home</h1>') },
  'chain.demo': cardSite({ tls: 'broken-chain' }),
  'older.demo': routes({
    [LEGACY_CARD_PATH]: jsonPage({ name: 'Old', url: 'https://older.demo/a2a', skills: [] }),
  }),
};

const QUESTIONS = [
  [
    'barred.demo',
    'line 3 of robots.txt, "Disallow: /"',
    `add "Allow: ${CARD_PATH}" and "Allow: /.well-known/agent.json" below line 3`,
    '# No bots',
  ],
  ['soft.demo', 'a soft 404', "from the site's catch-all route", '<h1>Home</h1>'],
  [
    'chain.demo',
    'does not lead to a trusted authority',
    'followed by its intermediates',
    'CN=Missing Intermediate',
  ],
  ['older.demo', 'from before A2A 0.2.5', 'Add a supportedInterfaces array', '$.protocolVersion'],
  [
    'moved.demo',
    'redirects to another host, agents.moved.demo',
    'Serve the card on this domain',
    'leads to another host',
  ],
];

test('"why is my card not counted?" is answered, and the trace shared, by keyboard alone', async () => {
  const world = await openWorld(onTestFinished, SITES, { identity: false, intervalMs: 1_000 });
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const { page, see, button, command, clipboard, faults } = await openConsole(
    onTestFinished,
    browser,
    world.dataDir,
  );
  const verdict = page.getByRole('region', { name: 'Verdict' });

  async function pressByTabbing(name) {
    const isFocused = () => button(name).evaluate((element) => element === document.activeElement);
    for (let presses = 0; presses < 10 && !(await isFocused()); presses++) await page.keyboard.press('Tab');
    expect(await isFocused(), `${name} is within ten presses of Tab`).toBe(true);
    await page.keyboard.press('Enter');
  }

  await see('Welcome to Canvass');
  for (const [domain, cause, fix, evidence] of QUESTIONS) {
    await command(domain);
    await see(`${domain} has no counted card`);
    expect(await verdict.getByRole('status').textContent()).toContain(cause);
    expect(await verdict.getByText("For the site's owner").locator('..').textContent()).toContain(fix);
    await see(evidence);
  }

  await pressByTabbing('Copy as text');
  expect(await clipboard()).toMatch(
    /^moved.demo has no counted card[^]*agent-card.json: 301\nNot sent: https:\/\/agents.moved.demo/,
  );
  const [download] = await Promise.all([page.waitForEvent('download'), pressByTabbing('Export HAR')]);
  const { log } = JSON.parse(readFileSync(await download.path(), 'utf8'));
  expect([download.suggestedFilename(), log.entries.map(({ response }) => response.status)]).toEqual([
    'moved.demo.har',
    [404, 301, 404],
  ]);

  expect([
    world.sentTo('barred.demo'),
    world.sentTo('chain.demo'),
    world.sentTo('agents.moved.demo'),
  ]).toEqual([[ROBOTS_PATH], [], []]);
  expect([world.repeatedUrls(), world.app.probes.saved(), faults]).toEqual([0, [], []]);
});
