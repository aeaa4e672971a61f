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

test('a crawl that its control holds says why, and can go on without one', async () => {
  const world = await openWorld(onTestFinished, (host) =>
    host === OPERATOR ? { tls: 'expired' } : cardSite(),
  );
  const { button, see, violations } = await resumeInConsole(world, 20);
  await see(/a handshake with operator\.demo, failed: the certificate was not accepted/);
  expect(await violations()).toEqual([]);
  await button('Go on without the control…').click();
  await button('Go on without it').click();
  await see(/^Finished$/);
  await see(/None in part of the crawl: the operator went on without one/);
  expect(byOutcome(world.app.crawls.get())).toEqual({ 'card-v1': 20 });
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
