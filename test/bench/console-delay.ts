// npm run bench:console: the delay of the engine's event loop while the console shows a crawl that it runs.
import { launchBrowser, openConsole } from '../support/console';
import { cleanUps, openWorld } from '../support/world';
import { benchWeb, hostOf } from './bench-web';

const COUNT = 5_000;
const cleanUp = cleanUps();
const world = await openWorld(cleanUp.add, benchWeb(COUNT, false).siteAt, { intervalMs: 1_000 });
const browser = await launchBrowser();
const { page, button } = await openConsole(cleanUp.add, browser, world.dataDir, { route: 'crawls/new' });
await page.getByRole('radio', { name: 'File' }).check();
await page
  .locator('input[type=file]')
  .setInputFiles(world.listFile(Array.from({ length: COUNT }, (_, index) => hostOf(index))));
await button('Start crawl').click();
await button('Pause').waitFor();

let delayMs;
for (
  let crawl = world.services.crawls.get();
  crawl.state === 'running';
  crawl = world.services.crawls.get()
) {
  delayMs = crawl.live?.loopDelayMs;
  await page.waitForTimeout(500);
}
console.log(`Event-loop delay at the 99th percentile, on Node ${process.versions.node}: ${delayMs} ms`);
await cleanUp.undo();
await browser.close();
