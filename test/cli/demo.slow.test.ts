import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { demoEntries } from '../../electron/demo/demo-web';
import { OUTCOMES } from '../../shared/census/outcomes';
import { cliJson, runCli } from '../support/cli';
import { byOutcome, scratchFolder } from '../support/world';

test('the demo finds every outcome exactly, and keeps its data apart', async () => {
  const dataDir = scratchFolder(onTestFinished);
  const [crawl] = await cliJson(dataDir, 'demo');
  expect(byOutcome(crawl)).toEqual(
    byOutcome({ totals: demoEntries().map(({ outcome }) => ({ outcome, count: 1 })) }),
  );
  expect(Object.keys(byOutcome(crawl)).sort()).toEqual([...OUTCOMES].sort());
  expect(await cliJson(dataDir, 'status', '--all')).toEqual([]);
  expect((await runCli(join(dataDir, 'demo'), 'status', '--details')).stdout).toMatch(
    /Crawl 1 is finished[^]*cross-host/,
  );
});
