import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { SITE_ADDRESS } from '../../electron/demo/site';
import { Authority } from '../../electron/net/tls/authority';
import { CARD_PATH, LEGACY_CARD_PATH, ROBOTS_PATH } from '../../shared/census/method';
import { cliJson } from '../support/cli';
import { linkWorld } from '../support/link';
import { CARD, OPERATOR, byOutcome, numbered, openWorld, until } from '../support/world';

const NGINX = ['nginx', '/usr/sbin/nginx'].find((program) => spawnSync(program, ['-v']).status === 0);
if (!NGINX) console.warn('nginx is not installed, so the tests against a real server are skipped.');

const SITES = [...numbered(60), ...numbered(10, 'drop')];

async function freePort() {
  const server = createServer();
  await once(server.listen(0, SITE_ADDRESS), 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Serves the world's names in place of its simulated server, and gives a reader of the sites' access log. */
async function serveWithNginx(world, keepAlive) {
  const root = new Authority('Root');
  const issuer = new Authority('Issuer', root);
  const pem = world.file('site.pem', issuer.issue([...SITES, OPERATOR], 30) + issuer.siteKey);
  const [port, log, pid] = [await freePort(), join(world.scratch, 'access.log'), join(world.scratch, 'pid')];
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (name) => `${name}_temp_path ${world.scratch}/${name};`,
  );
  const config = `daemon off; pid ${pid}; events {}
    http {
      ${temporary.join(' ')}
      log_format urls '$host$request_uri'; access_log ${log} urls;
      keepalive_timeout ${keepAlive}; gzip on; gzip_min_length 1; gzip_types *;
      server {
        listen ${SITE_ADDRESS}:${port} ssl; ssl_certificate ${pem}; ssl_certificate_key ${pem};
        location = ${CARD_PATH} { if ($host ~ ^drop) { return 444; } return 200 '${JSON.stringify(CARD)}'; }
        location / { return 404; }
      }
    }`;
  chmodSync(world.scratch, 0o755);
  const nginx = spawn(NGINX, ['-e', 'stderr', '-c', world.file('nginx.conf', config)], { stdio: 'inherit' });
  onTestFinished(() => nginx.kill() && once(nginx, 'exit'));
  await until(() => existsSync(pid) || nginx.exitCode !== null);
  world.setNetwork({ httpsPort: port, caFile: world.file('root.pem', root.certificate) });
  return () =>
    readFileSync(log, 'utf8')
      .trim()
      .split('\n')
      .filter((url) => !url.startsWith(`${OPERATOR}/`));
}

test.skipIf(!NGINX).for(['1s', '2s', '75s', '0'])(
  'nginx with a keep-alive of %s: every card is found, and its log shows each URL once',
  async (keepAlive) => {
    const world = await openWorld(onTestFinished, (host) => (host.endsWith('.demo') ? {} : undefined), {
      intervalMs: 1_000,
    });
    const accessLog = await serveWithNginx(world, keepAlive);
    await linkWorld(onTestFinished, world, 150);
    const [crawl] = await cliJson(world.dataDir, 'crawl', world.listFile(SITES));

    expect(byOutcome(crawl)).toEqual({ 'card-v1': 60, 'http-error': 10 });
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
