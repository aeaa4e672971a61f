// npm run screenshots                  remakes the README's pictures and the app's icon
// npm run screenshots -- --all FOLDER  every screen, light and dark, small and large
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { launchBrowser, openConsole } from '../support/console';
import { tourDemo } from '../support/tour';
import { cleanUps, scratchFolder } from '../support/world';

const README_PICTURES = { 'crawl-running': 'light', probe: 'dark', card: 'light' };
const SIZES = [
  { width: 1024, height: 700 },
  { width: 1600, height: 1000 },
];

const { all } = parseArgs({ options: { all: { type: 'string' } } }).values;
const cleanUp = cleanUps();
const browser = await launchBrowser();
try {
  const ui = await openConsole(cleanUp.add, browser, scratchFolder(cleanUp.add), {
    viewport: { width: 1360, height: 940 },
  });
  const { page } = ui;
  async function shoot(path, colorScheme, size?) {
    if (size) await page.setViewportSize(size);
    await page.emulateMedia({ colorScheme });
    await page.waitForTimeout(150);
    await page.screenshot({ path });
  }

  if (all) mkdirSync(all, { recursive: true });
  await tourDemo(ui, async (name) => {
    if (!all) return README_PICTURES[name] && shoot(`docs/images/${name}.png`, README_PICTURES[name]);
    for (const size of SIZES)
      for (const scheme of ['light', 'dark'])
        await shoot(join(all, `${name}-${size.width}-${scheme}.png`), scheme, size);
  });
  if (ui.faults.length > 0) throw new Error(ui.faults.join('\n'));

  if (!all) {
    const icon = await browser.newPage({ viewport: { width: 1024, height: 1024 } });
    await icon.setContent(`<body style="margin: 0">${readFileSync('resources/icon.svg', 'utf8')}`);
    await icon.screenshot({ path: 'resources/icon.png', omitBackground: true });
  }
} finally {
  await cleanUp.undo();
  await browser.close();
}
