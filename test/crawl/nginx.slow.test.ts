import { expect, onTestFinished, test } from 'vitest';
import { CARD_PATH, LEGACY_CARD_PATH, ROBOTS_PATH } from '../../shared/census/method';
import { cliJson } from '../support/cli';
import { linkWorld } from '../support/link';
import { canIsolate, runIsolated } from '../support/namespace';
import { NGINX, serveWithNginx } from '../support/nginx';
import { byOutcome, numbered, openWorld } from '../support/world';

/** Ten dropped requests in a row would be a surge, so those sites are spread through the list. */
const SITES = numbered(140).flatMap((site, index) => (index % 14 === 7 ? [site, `drop${index}.demo`] : site));
const SHARED_HOST = 'ip link set lo up && ip address add 198.18.0.1/32 dev lo';

test.skipIf(!NGINX).for(['1s', '2s', '75s', '0'])(
  'nginx with a keep-alive of %s: every card is found, and its log shows each URL once',
  async (keepAlive) => {
    const world = await openWorld(onTestFinished, (host) => (host.endsWith('.demo') ? {} : undefined), {
      intervalMs: 1_000,
    });
    const accessLog = await serveWithNginx(onTestFinished, world, {
      sites: SITES,
      directives: `keepalive_timeout ${keepAlive};`,
    });
    await linkWorld(onTestFinished, world, 150);
    const [crawl] = await cliJson(world.dataDir, 'crawl', world.listFile(SITES));

    expect(byOutcome(crawl)).toEqual({ 'card-v1': 140, 'http-error': 10 });
    const pathsOf = (host) => [
      ROBOTS_PATH,
      CARD_PATH,
      ...(host.startsWith('drop') ? [LEGACY_CARD_PATH] : []),
    ];
    expect(accessLog().sort()).toEqual(
      SITES.flatMap((host) => pathsOf(host).map((path) => host + path)).sort(),
    );
  },
);

test.skipIf(!NGINX || !canIsolate(SHARED_HOST))(
  'nginx with limit_req, at one address for all sites: the crawl slows down, and blames none',
  async () => {
    const { crawl, urls, stderr } = await runIsolated(SHARED_HOST, 'test/crawl/limited-host.ts');
    expect(byOutcome(crawl)).toEqual({ 'card-v1': crawl.listed - crawl.unprocessed });
    // Some were refused, or the limit was never met.
    expect(crawl.unprocessed).toSatisfy((count) => count > 0 && count <= 7);
    expect(new Set(urls).size).toBe(urls.length);
    expect(stderr).toMatch(/\d+ domains? (is|are) waiting for one hosting provider/);
  },
);
