import { exec } from 'node:child_process';
import { existsSync } from 'node:fs';
import { promisify } from 'node:util';
import { _electron } from 'playwright-core';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/world';

// Importing `electron` to ask would start a download. The package writes this file once it has its binary.
const hasBinary = existsSync('node_modules/electron/path.txt');
/** The workflow names what it has packaged and installed. */
const installed = (variable) => process.env[variable]?.split(',') ?? [];

test.for(['the checkout', ...installed('CANVASS_APPS')])(
  'the real desktop app opens from %s, crawls the demo and runs a query',
  { timeout: 300_000 },
  async (where, { skip, onTestFinished }) => {
    if (!hasBinary && !process.env.CANVASS_REQUIRE_ELECTRON) {
      const reason = `Electron's binary is not installed, so the desktop app was not launched. To get it: node -p "require('electron')"`;
      console.warn(reason);
      skip(reason);
    }
    const app = await _electron.launch({
      ...(where === 'the checkout' ? { args: ['.'] } : { executablePath: where }),
      // Playwright would turn it off.
      chromiumSandbox: true,
      env: { ...process.env, CANVASS_DATA_DIR: scratchFolder(onTestFinished) },
    });
    onTestFinished(() => app.close());
    const page = await app.firstWindow();
    await page.getByRole('button', { name: 'Try the demo' }).click();
    await page.getByText('Finished', { exact: true }).first().waitFor({ timeout: 200_000 });
    expect(await page.evaluate(() => [location.protocol, typeof require, typeof process])).toEqual([
      'app:',
      'undefined',
      'undefined',
    ]);
    expect(await page.getByRole('button', { name: /^Card, v1.0, all ranks: [1-9]/ }).count()).toBe(1);
    await page.evaluate(() => (location.hash = '#/reports/sql'));
    await page.getByRole('button', { name: 'Run', exact: true }).click();
    await page.getByText(/rows in/).waitFor();
  },
);

test.for(installed('CANVASS_COMMANDS'))(
  'the installed command %s crawls the demo',
  { timeout: 300_000 },
  async (command, { onTestFinished }) => {
    const env = { ...process.env, CANVASS_DATA_DIR: scratchFolder(onTestFinished) };
    const { stdout } = await promisify(exec)(`"${command}" demo --json`, { env });
    expect(JSON.parse(stdout)).toMatchObject({ state: 'finished', listed: 2_000 });
  },
);
