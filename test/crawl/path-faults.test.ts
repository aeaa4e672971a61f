import { describe, test, vi } from 'vitest';
import { startSimulatedWeb } from '../../electron/demo/simulated-web';
import { BLOCKED_ADDRESS, CLOSED_ADDRESS, page } from '../../electron/demo/site';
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
    return 'HTTPS does not get through';
  },
  'resets HTTPS': (link) => {
    link.accept = (client) => client.resetAndDestroy();
    for (const client of link.open) client.resetAndDestroy();
    return 'HTTPS does not get through';
  },
  'inspects TLS': async (link, onDone) => {
    const box = await startSimulatedWeb(() => ({}));
    onDone(box.close);
    link.accept = (client) => link.pass(client, box.address.httpsPort);
    return 'Something inspects TLS';
  },
};

describe('a firewall', () => {
  test.concurrent.for(Object.keys(FAULTS).flatMap((fault) => [0, 150].map((after) => [fault, after])))(
    'that %s after %i requests holds the crawl until it clears',
    async ([fault, after], { expect, onTestFinished }) => {
      const { world, link, start } = await openLinked(onTestFinished, cardSite({ replyMs: 200 }));
      const { accept } = link;
      let words = after === 0 && (await FAULTS[fault](link, onTestFinished));
      const run = start(400);
      await until(() => world.log.requests.length >= after);
      // A busy machine can lose checks of its own accord, so only what is said from now on counts.
      const saidBefore = words ? 0 : run.output.stderr.length;
      words ||= await FAULTS[fault](link, onTestFinished);
      await until(() => run.output.stderr.includes(words, saidBefore) || run.child.exitCode !== null);
      link.accept = accept;

      const crawl = await run.result();
      expectNoSiteBlamed(expect, world, crawl, fault === 'resets HTTPS' && after > 0 ? 60 : 0);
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
      expect.stringMatching(/certificate was not accepted[^]*leaves TLS alone/),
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

test.concurrent('a crowded router makes the crawl do less at once', async ({ expect, onTestFinished }) => {
  const site = cardSite({ replyMs: 100 });
  const { world, link, start } = await openLinked(onTestFinished, site, { intervalMs: 1_000 });
  let count = 0;
  link.accept = (client) =>
    link.open.size > 70 && ++count % 3 > 0 ? client.resetAndDestroy() : link.pass(client);
  const crawl = await start(700).result();
  expectNoSiteBlamed(expect, world, crawl, 0);
  // On a busy machine, slow handshakes cut the requests first, which also keeps fewer open.
  expect(kindsOf(crawl).join()).toMatch(/lost-connections|slow-link|cpu/);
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
      expect((await world.edition(1)).page).toContain('1 made, 0 lost');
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

describe('a resolver', () => {
  test.concurrent.for([
    ['a search page', [CLOSED_ADDRESS]],
    ['a private address', [BLOCKED_ADDRESS]],
  ])('that sends unknown names to %s is seen through', async ([, dns], { expect, onTestFinished }) => {
    const sites = { [OPERATOR]: {}, 'card.demo': cardSite(), 'expired.demo': { tls: 'expired' } };
    const world = await openWorld(onTestFinished, (host) => sites[host] ?? { dns });
    const crawl = await world.crawl(['gone.demo', 'card.demo', 'expired.demo']);
    expect(crawl.totals.map(({ detail }) => detail).sort()).toEqual(['dns', null, 'tls']);
    expect((await world.edition(1)).warnings.join()).toContain('names that do not exist');
  });

  test.concurrent(
    'that filters is named, and the sites are not blamed',
    async ({ expect, onTestFinished }) => {
      const world = await openWorld(onTestFinished, (host) => {
        if (/^(ads|doubleclick)/.test(host)) return { dns: ['0.0.0.0'] };
        return host.startsWith('canvass-') ? undefined : cardSite();
      });
      const { stdout, stderr } = await runCli(
        world.dataDir,
        'crawl',
        world.listFile(['a.demo', ...numbered(3, 'ads')]),
      );
      expect(stderr).toContain('it seems to filter');
      expect(stdout).toMatch(/1 checked · 3 unprocessed[^]*3 unprocessed domains got the address 0\.0\.0\.0/);
      expect((await world.edition(1)).warnings.join()).toMatch(/seemed to filter.*3 unprocessed domains/);
    },
  );

  test.concurrent('that is not there is named, with the setting', async ({ expect, onTestFinished }) => {
    const world = await openWorld(onTestFinished, {});
    const nobody = `${CLOSED_ADDRESS}:5353`;
    const run = startCli(world.dataDir, ['crawl', world.listFile(['a.demo']), '--dns-server', nobody]);
    await until(() => run.output.stderr.includes('The crawl is waiting'));
    run.child.kill('SIGINT');
    const { stderr } = await run.done;
    expect(stderr.match(/No resolver answers at 127\.0\.0\.2:5353\.[^]*?--dns-server/g)).toHaveLength(2);
  });
});
