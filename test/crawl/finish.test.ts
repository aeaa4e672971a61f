import { expect, onTestFinished, test } from 'vitest';
import { cliJson, runCli, startCli } from '../support/cli';
import { cardSite, numbered, openWorld, scratchFolder, until } from '../support/world';

const causesOf = ({ unseen }) => Object.fromEntries(unseen.map(({ cause, count }) => [cause, count]));

test('a running crawl is finished early only with --yes, and then exports and compares like any other', async () => {
  const world = await openWorld(onTestFinished, () => cardSite({ replyMs: 300 }));
  const run = startCli(world.dataDir, ['crawl', world.listFile(numbered(900))]);
  await until(() => world.log.requests.length > 0);
  const refused = await runCli(world.dataDir, 'finish');
  expect([refused.code, refused.stderr]).toEqual([
    1,
    expect.stringMatching(/leaves up to \d+ domains of 900/),
  ]);

  const [crawl] = await cliJson(world.dataDir, 'finish', '--yes');
  await run.done;
  expect([crawl.state, causesOf(crawl)]).toEqual(['finished', { stopped: 900 - crawl.checked }]);
  expect(new Set(world.log.requests.map(({ host }) => host)).size).toBe(crawl.checked);
  expect((await world.edition(1)).warnings.join()).toContain('finished early');

  const file = world.file('early.crawl', (await world.app.studies.exportCrawl(1)).bytes);
  const [imported] = await cliJson(scratchFolder(onTestFinished), 'import-crawl', file);
  expect(imported.unseen).toEqual(crawl.unseen);

  await world.crawl(numbered(900));
  const [{ counts }] = await cliJson(world.dataDir, 'compare', '1', '2');
  expect(counts).toMatchObject({ new: 0, notAsked: crawl.unprocessed });
});

test('what a crash cost keeps its own cause, before and after the crawl is finished', async () => {
  const world = await openWorld(onTestFinished, () => cardSite({ replyMs: 2_000 }));
  const run = startCli(world.dataDir, ['crawl', world.listFile(numbered(900))]);
  await until(() => world.log.requests.length > 0);
  run.child.kill('SIGKILL');
  await run.done;
  const { unprocessed, checked, unseen } = world.app.crawls.get();
  expect(unseen).toEqual([{ range: '1-1000', cause: 'crash', count: unprocessed }]);
  expect(causesOf(await world.app.crawls.finish())).toEqual({
    crash: unprocessed,
    stopped: 900 - checked - unprocessed,
  });
});
