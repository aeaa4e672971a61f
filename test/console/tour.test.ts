import { expect, onTestFinished, test } from 'vitest';
import { cliJson } from '../support/cli';
import { launchBrowser, openConsole } from '../support/console';
import { tourDemo } from '../support/tour';
import { scratchFolder } from '../support/world';

test(
  'every screen works in the demo, fits the smallest window, and passes axe in light and dark',
  { timeout: 900_000 },
  async () => {
    const browser = await launchBrowser();
    onTestFinished(() => browser.close());
    const dataDir = scratchFolder(onTestFinished);
    const ui = await openConsole(onTestFinished, browser, dataDir, {
      viewport: { width: 1024, height: 700 },
    });
    const findings = [];
    await tourDemo(ui, async (name) => {
      for (const colorScheme of ['light', 'dark']) {
        await ui.page.emulateMedia({ colorScheme });
        findings.push(...(await ui.violations()).map((violation) => `${name}, ${colorScheme}: ${violation}`));
      }
      const overflows = await ui.page.evaluate(() =>
        [...document.querySelectorAll('html, .page-body')].some(
          (element) => element.scrollWidth > element.clientWidth,
        ),
      );
      if (overflows) findings.push(`${name} is wider than the window`);
    });
    expect([findings, ui.faults]).toEqual([[], []]);
    expect(await cliJson(dataDir, 'status', '--all')).toEqual([]);
  },
);
