import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { openSqlite } from '../../electron/store/sqlite';
import { launchBrowser, openConsole } from '../support/console';
import { OPERATOR, byOutcome, cardSite, numbered, openWorld, until } from '../support/world';

let browser;
beforeAll(async () => (browser = await launchBrowser()));
afterAll(() => browser.close());

async function resumeInConsole(world, count) {
  const { id, done } = await world.start(numbered(count));
  world.app.crawls.pause(id);
  await done;
  const opened = await openConsole(onTestFinished, browser, world.dataDir, { route: `crawls/${id}` });
  await opened.button('Resume').click();
  return opened;
}

test('a crawl that cannot reach any site says why, and the operator can overrule it', async () => {
  const world = await openWorld(onTestFinished, (host) =>
    host === OPERATOR ? { tls: 'expired' } : { dns: [`127.1.0.${parseInt(host.slice(4)) + 1 || 99}`] },
  );
  world.setNetwork({ allowNets: ['127.0.0.0/8'] });
  const { button, see, violations } = await resumeInConsole(world, 20);
  await see(/a handshake with operator\.demo, failed: the certificate was not accepted/);
  expect(await violations()).toEqual([]);
  await button('Continue without the check…').click();
  await button('Continue without it').click();
  await see(/No site can be reached\./);
  await button('Count these sites as down…').click();
  await button('Count them as down').click();
  await see(/^Finished$/);
  await see(/None in part of the crawl: the operator turned them off/);
  expect(byOutcome(world.app.crawls.get())).toEqual({ 'network-error': 20 });
  expect((await world.edition(1)).warnings.join()).toContain('the operator confirmed that they were down');
});

test('a last write that failed is reported', async () => {
  const world = await openWorld(onTestFinished, () => cardSite({ replyMs: 500 }));
  const { button, see } = await resumeInConsole(world, 2_000);
  await until(() => world.log.requests.length > 0);
  const other = openSqlite(world.app.folder.database, { timeout: 5_000 }).exec('BEGIN IMMEDIATE');
  onTestFinished(() => void other.close());
  await button('Pause').click();
  await see('The last results could not be stored, and count as unprocessed: another program has locked');
  expect(world.app.crawls.get().unprocessed).toBeGreaterThan(0);
});

test('a running crawl can be finished early, and says what that leaves', async () => {
  const world = await openWorld(onTestFinished, () => cardSite({ replyMs: 1_000 }));
  const { button, see, violations } = await resumeInConsole(world, 5_000);
  await button('Pause').waitFor();
  await button('Finish now…').click();
  await see(/This leaves up to [\d,]+ domains of 5,000 unprocessed/);
  expect(await violations()).toEqual([]);
  await button('Finish the crawl').click();
  await see(/unprocessed domains had not been checked when the crawl was finished early/);
  expect(world.app.crawls.get().state).toBe('finished');
});
