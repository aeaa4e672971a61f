import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { runCli } from '../support/cli';
import { launchBrowser, openConsole } from '../support/console';
import { IDENTITY, cardSite, openWorld, until } from '../support/world';

let browser;
beforeAll(async () => (browser = await launchBrowser()));
afterAll(() => browser.close());

const openAt = (world, route, lagMs) => openConsole(onTestFinished, browser, world.dataDir, { route, lagMs });

async function dropOnHeading(page, name, text) {
  const dataTransfer = await page.evaluateHandle(
    ([name, text]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([text], name));
      return transfer;
    },
    [name, text],
  );
  await page.getByRole('heading', { level: 1 }).dispatchEvent('drop', { dataTransfer });
}

test('saving one field leaves what was changed elsewhere, and what was typed outlives a reload', async () => {
  const world = await openWorld(onTestFinished, {});
  const { identities } = world.app.settings;
  const { page, field, button, see } = await openAt(world, 'settings', 600);
  await field('Version').fill('9');
  await page.reload();
  await field('Version').waitFor();
  identities.set({ ...IDENTITY, token: 'OtherBot' });
  await button('Save identity').click();
  await see('The identity is saved');
  expect([identities.get(), await field('Bot name').inputValue()]).toMatchObject([
    { token: 'OtherBot', version: '9' },
    'OtherBot',
  ]);
});

test('a form says that it is saved only once it shows the saved values, and keeps what was typed meanwhile', async () => {
  const world = await openWorld(onTestFinished, {});
  const { field, button, see } = await openAt(world, 'settings/network', 600);
  await field('Time between requests (ms)').fill('1500');
  await button('Save network settings').click();
  await until(() => world.app.settings.network().originIntervalMs === 1_500);
  await field('HTTPS port').fill('8443');
  await see('It applies from the next');
  expect(await field('Time between requests (ms)').inputValue()).toBe('1500');
  expect(await field('HTTPS port').inputValue()).toBe('8443');
});

test('a name that is typed while others are being opted out stays in the form', async () => {
  const world = await openWorld(onTestFinished, {});
  const { field, button, see } = await openAt(world, 'desk/opt-outs', 600);
  await field('Names').fill('a.demo');
  await button('Opt out 1 name').click();
  await field('Names').fill('b.demo');
  await see('Opted out a.demo');
  expect(await field('Names').inputValue()).toBe('b.demo');
});

test('each network field is saved and then used, and a bad one is named and kept', async () => {
  const world = await openWorld(onTestFinished, { 'a.demo': cardSite() });
  const { dnsServer, caFile, httpsPort, allowNets } = world.settings;
  const wanted = { ...world.settings, originIntervalMs: 5 };
  // Nothing listens at this resolver.
  world.app.settings.setNetwork({
    dnsServer: '127.0.0.2:1',
    caFile: null,
    httpsPort: 1,
    allowNets: [],
    originIntervalMs: 1_000,
  });
  const { field, button, see, command } = await openAt(world, 'settings/network');
  await field('HTTPS port').fill(String(httpsPort));
  await field('Time between requests (ms)').fill('5');
  await see('impolite');
  for (const [label, bad, error, good] of [
    ['DNS server', 'dns.demo', 'is not an IP address', dnsServer],
    ['Allowed private networks', '127.0.0.1/99', 'not in CIDR form', allowNets.join()],
    ['Extra certificate authority', world.scratch, 'is a folder, but a file is needed', caFile],
  ]) {
    await field(label).fill(bad);
    await button('Save network settings').click();
    await see(error);
    expect(await field(label).inputValue()).toBe(bad);
    await field(label).fill(good);
  }
  await button('Save network settings').click();
  await see('It applies from the next');
  expect(world.app.settings.network()).toEqual(wanted);
  await command('a.demo');
  await see('a.demo serves a v1.0 Agent Card');
});

test('a switch of folder says how long it lasts, a file is no folder, and the demo stays in reach', async () => {
  const world = await openWorld(onTestFinished, {});
  const { field, button, see } = await openAt(world, 'settings/data');
  await see('selects the folder again at the next start');
  await field('Folder').fill(world.settings.caFile);
  await button('Switch to this folder…').click();
  await see('is a file, but a folder is needed');
  await button('Open the demo').click();
  await see('These sites are simulated');
});

test('no command shows a raw error for a path of the wrong kind', async () => {
  const world = await openWorld(onTestFinished, {});
  const [folder, file] = [world.scratch, world.settings.caFile];
  const commands = [
    ['status', '--data-dir', file],
    ['status', '--data-dir', join(file, 'below')],
    ['crawl', folder, '--dry-run'],
    ['restore', folder, '--yes'],
    ['backup', join(file, 'b.zip')],
    ['optout', 'export', folder],
    ['desk', 'import', folder],
    ['probe', 'a.demo', '--har', file],
  ];
  for (const args of commands)
    expect(await runCli(world.dataDir, ...args), args.join(' ')).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^canvass: (?!.*\bE[A-Z]{4,}).*is a (file|folder)/m),
    });
});

test('a file dropped anywhere on New crawl is read, and a failed one leaves nothing to start', async () => {
  const world = await openWorld(onTestFinished, {});
  const { page, button, see } = await openAt(world, 'crawls/new');
  await see('Latest Tranco');
  await dropOnHeading(page, 'good.txt', 'a.demo\nb.demo');
  await page.locator('button:enabled', { hasText: 'Start crawl' }).waitFor();
  await page.evaluate(() => Object.defineProperty(File.prototype, 'size', { value: 2 ** 30 }));
  await dropOnHeading(page, 'huge.txt', '');
  await see('huge.txt is over the limit');
  expect(await button('Start crawl').isDisabled()).toBe(true);
});

test('a chosen cell stays with its crawl, and its examples are of its range', async () => {
  const world = await openWorld(onTestFinished, (host) =>
    host.startsWith('slow') ? { replyMs: 3_000 } : {},
  );
  await world.crawl(['a.demo']);
  const slow = Array.from({ length: 400 }, (_, index) => `${2_000 + index},slow${index}.demo\n`).join('');
  const { page, button, link, see, startCrawl } = await openAt(world, 'crawls/new');
  await see('Latest Tranco');
  await dropOnHeading(page, 'list.csv', `1,top.demo\n1500,lower.demo\n${slow}`);
  await startCrawl();
  await button(/^HTTP error, ranks 1,001.*: [1-9]/).waitFor();
  await button(/^HTTP error, ranks 1\D1,000: 1/).click();
  await button('top.demo').waitFor();
  expect(await page.getByRole('group', { name: 'Latest domains' }).getByRole('button').count()).toBe(1);
  await page.getByRole('row', { name: /^Unprocessed/ }).waitFor();

  await link('All crawls').click();
  await page.getByRole('link', { name: /Crawl 1/ }).click();
  await page.getByRole('button', { name: /^Card, v1.0, all ranks/, pressed: true }).waitFor();
});

test('switching to another folder brings the opt-outs along', async () => {
  const world = await openWorld(onTestFinished, {});
  world.app.desk.optOuts.add([{ entry: 'quiet.demo' }]);
  await world.app.close();
  world.db.close();
  const { page, field, button, link, see, violations } = await openAt(world, 'settings/data');
  await field('Folder').fill(join(world.scratch, 'new'));
  await button('Switch to this folder…').click();
  await see('Crawls, cases and editions stay in the current folder');
  expect(await violations()).toEqual([]);
  await button('Switch').click();
  await until(() => existsSync(join(world.scratch, 'new/canvass.db')));
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await until(() => button('Switch to this folder…').isDisabled());
  expect(await field('Folder').inputValue()).toBe(join(world.scratch, 'new'));
  await link('Support').click();
  await link('Opt-outs').click();
  await see('quiet.demo');
});

test('a missing key is named, and can be replaced on purpose', async () => {
  const world = await openWorld(onTestFinished, {});
  world.app.settings.identities.credentials();
  rmSync(world.app.folder.keys, { recursive: true });
  const { button, see, violations } = await openAt(world, 'settings/keys');
  await see(/The census key .* is missing/);
  expect(await violations()).toEqual([]);
  await button('Make a new key…').click();
  await button('Rotate').click();
  await see('In use');
});

test('a removal on the command line takes a probe off an open console', async () => {
  const world = await openWorld(onTestFinished, () => cardSite());
  const { page, command, see, button } = await openAt(world, 'probe');
  await command('a.demo');
  await see('a.demo serves a v1.0 Agent Card');
  await runCli(world.dataDir, 'remove', 'a.demo', '--yes');
  await page.getByText('a.demo serves a v1.0 Agent Card').waitFor({ state: 'detached' });
  expect(await button('Export HAR').count()).toBe(0);
});
