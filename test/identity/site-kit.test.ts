import { generateKeyPairSync } from 'node:crypto';
import { chmodSync, readdirSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { buildSiteKit } from '../../electron/site-kit/site-kit';
import { cliJson, runCli, startCli } from '../support/cli';
import { IDENTITY, filesHolding, openWorld } from '../support/world';

function travel(hours) {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + hours * 3_600_000 });
  onTestFinished(() => vi.useRealTimers());
}

function signedDaysAgo(identities, days) {
  travel(-24 * days);
  const { headers } = buildSiteKit(identities, {}).publications[1];
  vi.useRealTimers();
  return Object.fromEntries(headers);
}

async function publishKit() {
  const pages = {};
  const world = await openWorld(onTestFinished, (host) =>
    host.endsWith('.demo') ? { reply: (path) => pages[`https://${host}${path}`] } : undefined,
  );
  const { identities } = world.app.settings;
  identities.set({ ...IDENTITY, contact: 'bot@operator.demo' });
  const kit = buildSiteKit(identities, {});
  for (const { url, body, headers } of kit.publications)
    pages[url] = { status: 200, body, headers: Object.fromEntries(headers) };
  const faults = async () =>
    (await world.app.site.check()).filter(({ level }) => level !== 'ok').map(({ message }) => message);
  return {
    world,
    kit,
    faults,
    identities,
    policy: pages[IDENTITY.policyUrl],
    directory: pages[kit.publications[1].url],
  };
}

test('a published kit passes the check, and holds nothing private', async () => {
  const { kit, faults } = await publishKit();
  expect(await faults()).toEqual([]);
  expect(kit.files['operator.demo/bot/index.html']).toMatch(
    /agent-card.json[^]*How to verify[^]*User-agent: TestBot[^]*bot@operator.demo/,
  );
  expect(kit.files['README.txt']).toContain(kit.expiresAt.slice(0, 10));
  expect(Object.values(kit.files).join()).not.toMatch(/"d":|PRIVATE|nonceSecret/);
});

test.each([
  [({ policy }) => (policy.status = 404), /answers 404/],
  [({ policy }) => (policy.body = 'Opt out: bot@operator.demo'), /does not mention TestBot/],
  [
    ({ directory }) => (directory.headers['Content-Type'] = 'application/json'),
    /Content-Type is application\/json/,
  ],
  [({ directory }) => (directory.body += '\n'), /does not match its Content-Digest/],
  [({ directory }) => delete directory.headers.Signature, /has not signed/],
  [({ identities }) => identities.keys.census.rotate(), /current key .* is not listed/],
  [
    ({ identities, directory }) => Object.assign(directory.headers, signedDaysAgo(identities, 80)),
    /signature expires on/,
  ],
  [
    ({ identities, directory }) => Object.assign(directory.headers, signedDaysAgo(identities, 91)),
    /signature expired on/,
  ],
])('the check finds fault %#', async (spoil, message) => {
  const published = await publishKit();
  spoil(published);
  expect(await published.faults()).toContainEqual(expect.stringMatching(message));
});

test('a retired key stays published for 72 hours, and then loses its private half', async () => {
  const { settings, folder } = (await openWorld(onTestFinished, {})).app;
  const { identities } = settings;
  const old = identities.credentials().key.id;
  const { id } = identities.keys.census.rotate();
  travel(71);
  expect(identities.directory().keys).toMatchObject([{ kid: id }, { kid: old, exp: expect.any(Number) }]);
  travel(2);
  expect(identities.directory().keys).toMatchObject([{ kid: id }]);
  expect(readdirSync(folder.keys).filter((name) => name.includes(old))).toEqual([]);
});

test("a key can come from the operator's command, and is then never on the disk", async () => {
  const world = await openWorld(onTestFinished, () => ({}));
  const vault = world.file(
    'vault.pem',
    generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }),
  );
  expect(
    (await runCli(world.dataDir, 'identity', 'rotate', '--key-command', 'echo nothing')).stderr,
  ).toContain('Cannot get a private key');
  const [{ keyId }] = await cliJson(world.dataDir, 'identity', 'rotate', '--key-command', `cat "${vault}"`);
  await world.probe('a.demo');
  expect(world.log.requests[0].headers['signature-input']).toContain(keyId);
  expect(filesHolding(world.app.folder.keys, 'PRIVATE KEY')).toEqual([]);
});

test("a key command still works where the shell's PATH is missing, as in an app started from the Dock", async () => {
  const world = await openWorld(onTestFinished, () => ({}));
  const pem = world.file(
    'vault.pem',
    generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }),
  );
  chmodSync(world.file('vault-client', `#!/bin/sh\ncat "${pem}"`), 0o755);
  const inShell = { wrapper: ['env', `PATH=${world.scratch}:${process.env.PATH}`] };
  const rotate = () =>
    startCli(world.dataDir, ['identity', 'rotate', '--key-command', 'vault-client', '--json'], inShell).done;
  const { keyId } = JSON.parse((await rotate()).stdout);
  expect(world.app.settings.identities.credentials().key.id).toBe(keyId);
  // Giving the command again updates it, and retires nothing.
  expect((await rotate()).code).toBe(0);
  expect(world.app.settings.identities.keyInfo()).toMatchObject([{ id: keyId, retiredAt: null }]);
});

test('the key directory can be on another site than the policy page', async () => {
  const { identities } = (await openWorld(onTestFinished, {})).app.settings;
  identities.set({ ...IDENTITY, contact: 'bot@operator.demo', signatureAgent: 'https://keys.demo' });
  const { files } = buildSiteKit(identities, {});
  expect(
    Object.keys(files)
      .filter((path) => /^(operator|keys|nginx\/keys)/.test(path))
      .sort(),
  ).toEqual([
    'keys.demo/.well-known/.htaccess',
    'keys.demo/.well-known/http-message-signatures-directory',
    'keys.demo/_headers',
    'nginx/keys.demo.conf',
    'operator.demo/bot/index.html',
  ]);
  expect(files['README.txt']).toContain('Deploy the folder keys.demo/');
});
