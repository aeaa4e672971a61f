import { appendFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { forwardingToWww } from '../../electron/demo/demo-web';
import { storedListPath } from '../../electron/lists/stored-list';
import { CARD_PATH, ROBOTS_PATH } from '../../shared/census/method';
import { cliJson, runCli, startCli } from '../support/cli';
import {
  CARD,
  byOutcome,
  cardSite,
  filesHolding,
  numbered,
  openWorld,
  routes,
  until,
} from '../support/world';

test('counts by range, records its provenance, and stores no domain without a card', async () => {
  const world = await openWorld(onTestFinished, { 'has-card.demo': cardSite(), 'cardless-a.demo': {} });
  const list = world.file(
    'mine.csv',
    '1000,has-card.demo\n1001,cardless-a.demo\n5000,HAS-CARD.demo\n1000000,cardless-b.demo\n1000001,cardless_c.demo\n',
  );
  const [crawl] = await cliJson(world.dataDir, 'crawl', list);

  expect(crawl).toMatchObject({
    state: 'finished',
    listed: 4,
    checked: 4,
    unprocessed: 0,
    interruptions: [],
    totals: [
      { range: '1-1000', outcome: 'card-v1', detail: null, count: 1 },
      { range: '1001-10000', outcome: 'http-error', detail: '404', count: 1 },
      { range: '100001-1000000', outcome: 'network-error', detail: 'dns', count: 1 },
      { range: '1000001+', outcome: 'invalid-domain', detail: null, count: 1 },
    ],
    list: { name: 'mine.csv' },
    identity: { token: 'TestBot' },
    finishedAt: expect.any(String),
    runs: [
      {
        network: world.settings,
        runtime: expect.stringContaining(process.versions.node),
        endedAt: expect.any(String),
      },
    ],
  });
  expect(await cliJson(world.dataDir, 'cards')).toMatchObject([
    { domain: 'has-card.demo', rank: 1000, shape: 'card-v1', bindings: ['JSONRPC'] },
  ]);
  expect(filesHolding(world.dataDir, 'cardless')).toEqual([`lists/${crawl.list.selectedSha256}.csv`]);
});

test('fills the 60 slots and no more, with one connection a site, closed at its end', async () => {
  const world = await openWorld(onTestFinished, () => cardSite({ replyMs: 700 }));
  expect(byOutcome(await world.crawl(numbered(150)))).toEqual({ 'card-v1': 150 });
  expect([world.log.peakInFlight, world.log.handshakes.length]).toEqual([60, 150]);
  await until(() => world.log.requests.every(({ socket }) => socket.destroyed));
});

test('paces an origin that a crawl and a probe share', async () => {
  const world = await openWorld(
    onTestFinished,
    { 'a.demo': forwardingToWww('a.demo'), 'www.a.demo': cardSite() },
    { intervalMs: 1_000 },
  );
  await Promise.all([world.crawl(['a.demo']), world.probe('www.a.demo')]);
  const times = world.log.requests.filter(({ host }) => host === 'www.a.demo').map(({ at }) => at);
  expect(times).toHaveLength(4);
  expect(times[3] - times[0]).toBeGreaterThan(2_700);
});

test('a pause loses nothing, and a resume keeps the identity and repeats nothing', async () => {
  const world = await openWorld(onTestFinished, () => cardSite({ replyMs: 100 }));
  const run = startCli(world.dataDir, ['crawl', world.listFile(numbered(900)), '--json']);
  await until(() => world.log.requests.length > 200);
  run.child.kill('SIGINT');
  const { code, stdout } = await run.done;
  expect([code, JSON.parse(stdout)]).toMatchObject([
    0,
    { state: 'paused', unprocessed: 0, checked: world.log.requests.length / 2 },
  ]);

  world.app.settings.identities.set({ token: 'Other', version: '1', policyUrl: 'https://other.demo/' });
  const second = await world.app.crawls.resume(undefined);
  await until(() => world.log.requests.length > 900);
  world.app.crawls.pause(second.id);
  expect(await second.done).toMatchObject({ state: 'paused', unprocessed: 0 });

  const [crawl] = await cliJson(world.dataDir, 'resume');
  expect([crawl.state, byOutcome(crawl), world.log.requests.length, world.repeatedUrls()]).toEqual([
    'finished',
    { 'card-v1': 900 },
    1_800,
    0,
  ]);
  expect(new Set(world.log.requests.map(({ headers }) => headers['user-agent'])).size).toBe(1);
  expect(world.db.prepare('SELECT count(*) FROM released_positions').pluck().get()).toBe(0);
});

test('another process can watch a crawl and pause it, but not start a second', async () => {
  const world = await openWorld(onTestFinished, () => cardSite({ replyMs: 1_500 }));
  const { done } = await world.start(numbered(3_000));
  const second = await runCli(world.dataDir, 'crawl', world.listFile(['a.demo']));
  expect([second.code, second.stderr]).toEqual([1, expect.stringContaining('already running')]);
  expect(await cliJson(world.dataDir, 'status')).toMatchObject([
    { state: 'running', live: { inFlight: 60 } },
  ]);
  expect(await cliJson(world.dataDir, 'pause')).toMatchObject([{ state: 'paused', unprocessed: 0 }]);
  await done;
});

test("another process's opt-out stops a domain that is under way", async () => {
  const world = await openWorld(onTestFinished, () => cardSite());
  const run = startCli(world.dataDir, [
    'crawl',
    world.listFile(['a.demo', 'b.demo']),
    '--origin-interval',
    '2000',
    '--json',
  ]);
  await until(() => world.log.requests.length === 2);
  world.app.desk.optOuts.add([{ entry: 'a.demo' }]);
  expect(byOutcome(JSON.parse((await run.done).stdout))).toEqual({ 'card-v1': 1, 'opted-out': 1 });
  expect(world.sentTo('a.demo')).toEqual([ROBOTS_PATH]);
});

test('a card that arrives after its opt-out is not stored', async () => {
  const world = await openWorld(onTestFinished, () =>
    routes({
      [CARD_PATH]: (response) => {
        world.app.desk.optOuts.add([{ entry: 'a.demo' }]);
        response.end(JSON.stringify(CARD));
      },
    }),
  );
  const crawl = await world.crawl(['a.demo']);
  expect([byOutcome(crawl), await world.app.cards.all(crawl.id)]).toEqual([{ 'opted-out': 1 }, []]);
});

test('a changed domain list stops a resume', async () => {
  const world = await openWorld(onTestFinished, () => cardSite());
  const { id, done } = await world.start(numbered(500));
  world.app.crawls.pause(id);
  appendFileSync(storedListPath(world.app.folder.lists, (await done).list.selectedSha256), '501,more.demo\n');
  await expect(world.app.crawls.resume(id)).rejects.toThrow(/has been changed/);
});

test('continuing without the connectivity check uses the network settings that are saved now', async () => {
  const world = await openWorld(onTestFinished, () => cardSite());
  const { crawls } = world.app;
  const { dnsServer } = world.settings;
  world.setNetwork({ dnsServer: '127.0.0.2:5353' });
  const { id } = await world.start(numbered(3));
  world.setNetwork({ dnsServer });
  await crawls.override(id, 'skip-check');
  const { checked, runs } = await crawls.follow(id);
  expect([checked, runs[1].network.dnsServer, runs[1].conditions.control.absence]).toEqual([
    3,
    dnsServer,
    'declined',
  ]);
});
