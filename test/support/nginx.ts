import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { SITE_ADDRESS } from '../../electron/demo/site';
import { Authority } from '../../electron/net/tls/authority';
import { CARD_PATH } from '../../shared/census/method';
import { CARD, OPERATOR, until } from './world';

export const NGINX = ['nginx', '/usr/sbin/nginx'].find((program) => spawnSync(program, ['-v']).status === 0);
if (!NGINX) console.warn('nginx is not installed, so the tests against a real server are skipped.');

export async function freePort() {
  const server = createServer();
  await once(server.listen(0, SITE_ADDRESS), 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Serves the world's names in place of its simulated server, and gives a reader of the sites' access log. */
export async function serveWithNginx(
  onDone,
  world,
  { sites, address = SITE_ADDRESS, directives, locations = undefined },
) {
  const root = new Authority('Root');
  const issuer = new Authority('Issuer', root);
  const pem = world.file('site.pem', issuer.issue([...sites, OPERATOR], 30) + issuer.siteKey);
  const [port, log, pid] = [await freePort(), join(world.scratch, 'access.log'), join(world.scratch, 'pid')];
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (name) => `${name}_temp_path ${world.scratch}/${name};`,
  );
  const cardOnly = `
    location = ${CARD_PATH} { if ($host ~ ^drop) { return 444; } alias ${world.file('card.json', JSON.stringify(CARD))}; }
    location / { try_files /none =404; }`;
  const config = `daemon off; master_process off; pid ${pid}; ${process.getuid() === 0 ? 'user root;' : ''} events {}
    http {
      ${temporary.join(' ')}
      log_format urls '$host$request_uri'; access_log ${log} urls;
      ${directives} gzip on; gzip_min_length 1; gzip_types *;
      server {
        listen ${address}:${port} ssl; ssl_certificate ${pem}; ssl_certificate_key ${pem};
        ${locations ?? cardOnly}
      }
    }`;
  chmodSync(world.scratch, 0o755);
  const nginx = spawn(NGINX, ['-e', 'stderr', '-c', world.file('nginx.conf', config)], { stdio: 'inherit' });
  onDone(() => nginx.kill() && once(nginx, 'exit'));
  await until(() => existsSync(pid) || nginx.exitCode !== null);
  world.setNetwork({ httpsPort: port, caFile: world.file('root.pem', root.certificate) });
  return () =>
    readFileSync(log, 'utf8')
      .trim()
      .split('\n')
      .filter((url) => !url.startsWith(`${OPERATOR}/`));
}
