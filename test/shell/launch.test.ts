import { existsSync } from 'node:fs';
import { _electron } from 'playwright-core';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/world';

// Importing `electron` to ask would start a download. The package writes this file once it has its binary.
const hasBinary = existsSync('node_modules/electron/path.txt');

test('the real desktop app opens, and crawls the demo', async ({ skip, onTestFinished }) => {
  if (!hasBinary && !process.env.CANVASS_REQUIRE_ELECTRON) {
    const reason = `Electron's binary is not installed, so the desktop app was not launched. To get it: node -p "require('electron')"`;
    console.warn(reason);
    skip(reason);
  }
  const app = await _electron.launch({
    args: ['.'],
    env: { ...process.env, CANVASS_DATA_DIR: scratchFolder(onTestFinished) },
  });
  onTestFinished(() => app.close());
  const page = await app.firstWindow();
  await page.getByRole('button', { name: 'Try the demo' }).click();
  await page.getByText('Finished', { exact: true }).first().waitFor({ timeout: 100_000 });
  expect(await page.evaluate(() => [location.protocol, typeof require, typeof process])).toEqual([
    'app:',
    'undefined',
    'undefined',
  ]);
  expect(await page.getByRole('button', { name: /^Card, v1.0, all ranks: [1-9]/ }).count()).toBe(1);
});
