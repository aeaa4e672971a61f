// One case of each kind over real sockets. test/health has the rest, on a manual clock.
import { describe, test, vi } from 'vitest';
import { startSimulatedWeb } from '../../electron/demo/simulated-web';
import { page } from '../../electron/demo/site';
import { CARD_PATH } from '../../shared/census/method';
import { cliJson, runCli, startCli } from '../support/cli';
import { expectNoSiteBlamed } from '../support/faults';
import { linkWorld } from '../support/link';
import { CARD, OPERATOR, byOutcome, cardSite, numbered, openWorld, routes, until } from '../support/world';

// More crawls at once would overload the simulated servers, whose timeouts would then be real.
vi.setConfig({ maxConcurrency: 2 });

const kindsOf = (crawl) => crawl.interruptions.map(({ kind }) => kind);

async function openLinked(onDone, site, { operator = {}, intervalMs = 0 } = {}) {
  const siteAt = (host) => (host === OPERATOR ? operator : host.endsWith('.demo') ? site : undefined);
  const world = await openWorld(onDone, siteAt, { intervalMs });
  const link = await linkWorld(onDone, world);
  const start = (count) => {
    const run = startCli(world.dataDir, ['crawl', world.listFile(numbered(count)), '--json']);
    return { ...run, result: async () => JSON.parse((await run.done).stdout) };
  };
  return { world, link, start };
}

// Each starts a fault on a link, and gives what the crawl must say of it.
const FAULTS = {
  'drops HTTPS': (link) => {
    link.accept = () => {};
    return 'HTTPS is blocked';
  },
  'resets HTTPS': (link) => {
    link.accept = (client) => client.resetAndDestroy();
    for (const client of link.open) client.resetAndDestroy();
    return 'HTTPS is blocked';
  },
  'inspects TLS': async (link, onDone) => {
    const box = await startSimulatedWeb(() => ({}));
    onDone(box.close);
    link.accept = (client) => link.pass(client, box.address.httpsPort);
    return 'This network intercepts TLS';
  },
};

describe('a firewall', () => {
  test.concurrent.for([
    ['drops HTTPS', 150],
    ['resets HTTPS', 150],
    ['inspects TLS', 0],
    ['inspects TLS', 150],
  ])(
    'that %s after %i requests holds the crawl until it clears',
    async ([fault, after], { expect, onTestFinished }) => {
      const { world, link, start } = await openLinked(onTestFinished, cardSite({ replyMs: 200 }));
      const { accept } = link;
      let words = after === 0 && (await FAULTS[fault](link, onTestFinished));
      const run = start(400);
      await until(() => world.log.requests.length >= after);
      // A busy machine can lose checks of its own accord, so only what is said from now on counts.
      const saidBefore = words ? 0 : run.output.stderr.length;
      const cutConnections = fault === 'resets HTTPS' ? link.open.size : 0;
      words ||= await FAULTS[fault](link, onTestFinished);
      await until(() => run.output.stderr.includes(words, saidBefore) || run.child.exitCode !== null);
      link.accept = accept;

      const crawl = await run.result();
      // Only a request on a connection that was cut can be lost.
      expectNoSiteBlamed(expect, world, crawl, cutConnections);
      expect(run.output.stderr).toMatch(
        /a handshake with operator\.demo, failed.*canvass resume --no-control/,
      );
      expect(crawl.runs[0].conditions.control.lost).toBeGreaterThan(0);
    },
  );

  test.concurrent('is named by the doctor', async ({ expect, onTestFinished }) => {
    const { world, link } = await openLinked(onTestFinished, cardSite());
    await FAULTS['inspects TLS'](link, onTestFinished);
    const { code, stdout } = await runCli(world.dataDir, 'doctor');
    expect([code, stdout]).toEqual([
      1,
      expect.stringMatching(/certificate was not accepted[^]*without TLS inspection/),
    ]);
  });

  test.concurrent('is waited out without connectivity checks too', async ({ expect, onTestFinished }) => {
    const site = cardSite({ replyMs: 100 });
    const { world, link, start } = await openLinked(onTestFinished, site, { operator: { dns: 'nxdomain' } });
    const { accept } = link;
    const run = start(400);
    await until(() => world.log.requests.length > 100);
    FAULTS['drops HTTPS'](link);
    await until(() => run.output.stderr.includes('No site can be reached') || run.child.exitCode !== null);
    link.accept = accept;
    expectNoSiteBlamed(expect, world, await run.result(), 0);
    expect((await runCli(world.dataDir, 'status')).stdout).toContain(
      "None: the policy URL's host does not resolve",
    );
  });
});

test.concurrent('a narrow link slows the crawl down', async ({ expect, onTestFinished }) => {
  const card = page('application/json', JSON.stringify(CARD).padEnd(40_000));
  const { world, link, start } = await openLinked(onTestFinished, routes({ [CARD_PATH]: card }));
  let freeAt = 0;
  link.inbound = (bytes, deliver, to) => {
    if (!to.destroyed) freeAt = Math.max(freeAt, performance.now()) + bytes.length / 300;
    setTimeout(deliver, Math.max(0, freeAt - performance.now()));
  };
  const crawl = await start(120).result();
  expectNoSiteBlamed(expect, world, crawl, 60);
  // The tests beside this one can keep the CPU busy, which is then named.
  expect(kindsOf(crawl).join()).toMatch(/slow-link|cpu/);
});

describe('the connectivity check', () => {
  test.concurrent(
    'is made once while nothing fails, and is sent no request',
    async ({ expect, onTestFinished }) => {
      const { world } = await openLinked(onTestFinished, cardSite());
      const crawl = await world.crawl(numbered(10));
      expect([crawl.runs[0].conditions.control, world.log.ownSite]).toEqual([
        { absence: null, made: 1, lost: 0 },
        [],
      ]);
      expect((await world.edition(1)).page).toContain('1 passed');
    },
  );

  test.concurrent(
    'does not stop the crawl if only the policy site is broken',
    async ({ expect, onTestFinished }) => {
      const site = cardSite({ replyMs: 500 });
      const { start } = await openLinked(onTestFinished, site, { operator: { tls: 'expired' } });
      const run = start(400);
      expect(byOutcome(await run.result())).toEqual({ 'card-v1': 400 });
      expect(run.output.stderr).toMatch(/Your policy site does not answer.*the certificate was not accepted/);
    },
  );

  test.concurrent('can be turned off', async ({ expect, onTestFinished }) => {
    const { world } = await openLinked(onTestFinished, cardSite());
    const [crawl] = await cliJson(world.dataDir, 'crawl', world.listFile(numbered(20)), '--no-control');
    expect([byOutcome(crawl), world.log.controls]).toEqual([{ 'card-v1': 20 }, []]);
    expect((await world.edition(1)).warnings.join()).toContain('made no connectivity checks');
  });
});
