import { expect, onTestFinished, test } from 'vitest';
import { buildSiteKit } from '../../electron/site-kit/site-kit';
import { runCli, startCli } from '../support/cli';
import { IDENTITY, OPERATOR, cardSite, numbered, openWorld, until } from '../support/world';

test('an unattended crawl exits 3 until it has finished, and then the next one starts', async () => {
  const world = await openWorld(onTestFinished, () => cardSite({ replyMs: 200 }));
  const unattended = (list) => startCli(world.dataDir, ['crawl', list, '--unattended']);
  expect((await unattended('missing.csv').done).code).toBe(3);

  const list = world.listFile(numbered(600));
  const first = unattended(list);
  await until(() => world.log.requests.length > 0);
  first.child.kill('SIGTERM');
  expect([(await first.done).code, (await unattended(list).done).code, world.repeatedUrls()]).toEqual([
    3, 0, 0,
  ]);
  expect((await unattended(world.listFile(['a.demo'])).done).code).toBe(0);
  expect(world.app.crawls.all().map(({ checked }) => checked)).toEqual([1, 600]);
});

test('the doctor warns while no site could verify a crawl', async () => {
  const pages = {};
  const world = await openWorld(onTestFinished, {
    [OPERATOR]: { reply: (path) => pages[`https://${OPERATOR}${path}`] },
  });
  const { identities } = world.app.settings;
  identities.set({ ...IDENTITY, contact: 'bot@operator.demo' });
  const verdict = async () => (await world.app.doctor()).find(({ subject }) => subject === 'Key directory');
  expect(await verdict()).toMatchObject({
    level: 'warning',
    message: expect.stringContaining('answers 404'),
  });
  expect((await runCli(world.dataDir, 'crawl', world.listFile(['a.demo']))).stderr).toContain(
    '! Key directory',
  );

  for (const { url, body, headers } of buildSiteKit(identities, {}).publications)
    pages[url] = { status: 200, body, headers: Object.fromEntries(headers) };
  expect((await verdict()).level).toBe('ok');
  identities.keys.census.rotate();
  expect(await verdict()).toMatchObject({
    level: 'warning',
    message: expect.stringMatching(/current key.*not listed/),
  });
});
