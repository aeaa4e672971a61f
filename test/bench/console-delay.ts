// npm run bench:console: the delay of the engine's event loop while the console searches, exports and waits for a lock.
// On Linux, the browser and the simulated web get the first core and Canvass the rest, unless --shared-cores is given.
import { execFileSync } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { parseArgs } from 'node:util';
import { launchBrowser, openConsole } from '../support/console';
import { cleanUps, openWorld } from '../support/world';
import { benchWeb, hostOf } from './bench-web';

const COUNT = 5_000;
const LOCK_MS = 1_500;
const { values } = parseArgs({ options: { 'shared-cores': { type: 'boolean' } } });
const lastCore = availableParallelism() - 1;
const isApart = process.platform === 'linux' && lastCore > 0 && !values['shared-cores'];
const pin = (pid, cores) => isApart && execFileSync('taskset', ['-apc', cores, String(pid)]);

pin(process.pid, '0');
const cleanUp = cleanUps();
const world = await openWorld(cleanUp.add, benchWeb(COUNT, false).siteAt, { intervalMs: 1_000 });
const browser = await launchBrowser();
const { page, server, button, link, field, download, startCrawl } = await openConsole(
  cleanUp.add,
  browser,
  world.dataDir,
  {
    route: 'crawls/new',
  },
);
pin(server.child.pid, `1-${lastCore}`);
await page.getByRole('radio', { name: 'File' }).check();
await page
  .locator('input[type=file]')
  .setInputFiles(world.listFile(Array.from({ length: COUNT }, (_, index) => hostOf(index))));
await startCrawl();
await button('Pause').waitFor();

let delayMs;
let rounds = 0;
for (let crawl = world.app.crawls.get(); crawl.state === 'running'; crawl = world.app.crawls.get()) {
  delayMs = crawl.live?.loopDelayMs;
  await link('Cards').click();
  await field('Search names, descriptions, skills and URLs').fill(rounds++ % 2 ? 'agent' : '');
  await download('JSON');
  await link('Settings').click();
  await link('Appearance').click();
  world.db.exec('BEGIN IMMEDIATE');
  await page.getByRole('radio', { name: rounds % 2 ? 'Dark' : 'Light' }).click();
  await page.waitForTimeout(LOCK_MS);
  world.db.exec('ROLLBACK');
}
console.log(
  `Event-loop delay at the 99th percentile, on Node ${process.versions.node}, over ${rounds} rounds, on ${isApart ? 'separate' : 'shared'} cores: ${delayMs} ms`,
);
await cleanUp.undo();
await browser.close();
