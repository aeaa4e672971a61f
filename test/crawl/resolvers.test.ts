import { describe, test } from 'vitest';
import { BLOCKED_ADDRESS, CLOSED_ADDRESS } from '../../electron/demo/site';
import { runCli, startCli } from '../support/cli';
import { OPERATOR, cardSite, numbered, openWorld, until } from '../support/world';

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

  test.concurrent(
    'that gives a reserved address is not excused by a block list',
    async ({ expect, onTestFinished }) => {
      const sites = { [OPERATOR]: {}, 'card.demo': cardSite(), 'inner.demo': { dns: [BLOCKED_ADDRESS] } };
      const world = await openWorld(onTestFinished, sites);
      world.app.desk.optOuts.add([{ entry: BLOCKED_ADDRESS }]);
      const { totals } = await world.crawl(['card.demo', 'inner.demo']);
      expect(totals.map(({ detail }) => detail)).toEqual([null, 'private-address']);
    },
  );

  test.concurrent('that is not there is named, with the setting', async ({ expect, onTestFinished }) => {
    const world = await openWorld(onTestFinished, {});
    const nobody = `${CLOSED_ADDRESS}:5353`;
    const run = startCli(world.dataDir, ['crawl', world.listFile(['a.demo']), '--dns-server', nobody]);
    await until(() => run.output.stderr.includes('The crawl is waiting'));
    run.child.kill('SIGINT');
    const { stderr } = await run.done;
    expect(stderr.match(/No resolver answers at 127\.0\.0\.2:5353\.[^]*?another resolver/g)).toHaveLength(2);
  });
});
