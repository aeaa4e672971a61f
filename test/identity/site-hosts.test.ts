// The site kit on real servers, set up as its README says.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { get } from 'node:https';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { SITE_ADDRESS } from '../../electron/demo/site';
import { DIRECTORY_PATH, contentDigest } from '../../electron/identity/web-bot-auth';
import { Authority } from '../../electron/net/tls/authority';
import { cliJson } from '../support/cli';
import { NGINX, freePort, serveWithNginx } from '../support/nginx';
import { IDENTITY, OPERATOR, openWorld, until } from '../support/world';

const APACHE = '/usr/sbin/apache2';
const APACHE_MODULES = 'mpm_event authz_core dir env filter deflate headers mime ssl'.split(' ');

/** With two keys, as after a rotation, so that the headers have commas in them. */
async function exportKit() {
  const world = await openWorld(onTestFinished, () => ({}));
  const { identities } = world.app.settings;
  identities.set({ ...IDENTITY, policyUrl: `https://${OPERATOR}/über (uns)`, contact: 'bot@operator.demo' });
  identities.credentials();
  identities.keys.census.rotate();
  const kit = join(world.scratch, 'kit');
  await cliJson(world.dataDir, 'identity', 'site-kit', '--out', kit);
  return { world, kit };
}

async function expectVerifiable({ app, settings }) {
  expect(
    (await app.site.check()).map(({ subject, level, message }) => (level === 'ok' ? subject : message)),
  ).toEqual(['Policy page', 'Key directory']);
  // A verifier that accepts compression must still get the bytes that were signed.
  const [response] = await once(
    get({
      host: SITE_ADDRESS,
      port: settings.httpsPort,
      path: DIRECTORY_PATH,
      headers: { host: OPERATOR, 'accept-encoding': 'gzip' },
      ca: readFileSync(settings.caFile),
      agent: false,
    }),
    'response',
  );
  expect(contentDigest(await buffer(response))).toBe(response.headers['content-digest']);
}

test.runIf(NGINX)('nginx serves it, also where paths with a leading dot are denied', async () => {
  const { world, kit } = await exportKit();
  await serveWithNginx(onTestFinished, world, {
    sites: [],
    directives: 'absolute_redirect off;',
    locations: `root ${kit}/${OPERATOR}; location ~ /\\. { deny all; } include ${kit}/nginx/${OPERATOR}.conf;`,
  });
  await expectVerifiable(world);
});

test.runIf(existsSync(APACHE)).each([
  ['as .htaccess', (root) => `<Directory ${root}>\nAllowOverride FileInfo\n</Directory>`],
  [
    'in the virtual host',
    (root) => `<Directory />\nAllowOverride None\n</Directory>\nInclude ${root}/.well-known/.htaccess`,
  ],
])('Apache serves it with the configuration %s', async (_how, configure) => {
  const { world, kit } = await exportKit();
  const authority = new Authority('Root');
  const [port, pid] = [await freePort(), join(world.scratch, 'pid')];
  const config = [
    ...APACHE_MODULES.map((name) => `LoadModule ${name}_module /usr/lib/apache2/modules/mod_${name}.so`),
    `ServerName ${OPERATOR}\nServerRoot ${world.scratch}\nPidFile ${pid}\nErrorLog ${world.scratch}/errors\nTypesConfig /dev/null`,
    `User nobody\nGroup nogroup\nListen ${SITE_ADDRESS}:${port}\nDocumentRoot ${kit}/${OPERATOR}\nSetOutputFilter DEFLATE`,
    `SSLEngine on\nSSLCertificateFile ${world.file('site.pem', authority.issue([OPERATOR], 30) + authority.siteKey)}`,
    // The test's port must not show in the redirect that adds a slash.
    `ServerName https://${OPERATOR}:443\nUseCanonicalName On`,
    configure(`${kit}/${OPERATOR}`),
  ];
  chmodSync(world.scratch, 0o755);
  // Apache signals its whole process group when it stops.
  const apache = spawn(APACHE, ['-DFOREGROUND', '-f', world.file('httpd.conf', config.join('\n'))], {
    stdio: 'inherit',
    detached: true,
  });
  onTestFinished(() => apache.kill() && once(apache, 'exit'));
  await until(() => existsSync(pid) || apache.exitCode !== null);
  world.setNetwork({ httpsPort: port, caFile: world.file('root.pem', authority.certificate) });
  await expectVerifiable(world);
});
