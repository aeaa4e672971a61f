import { createPrivateKey, createPublicKey } from 'node:crypto';
import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createVerifier, httpbis } from 'http-message-signatures';
import { expect, onTestFinished, test } from 'vitest';
import { forwardingToWww } from '../../electron/demo/demo-web';
import { identityFrom } from '../../electron/identity/identities';
import { KeyRing } from '../../electron/identity/key-ring';
import { signingKeyOf } from '../../electron/identity/keys';
import { freshStamp, signDirectory, signRequest } from '../../electron/identity/web-bot-auth';
import { IDENTITY, cardSite, openWorld } from '../support/world';

// The key of RFC 9421 appendix B.1.4, and the vectors of draft-ietf-webbotauth-httpsig-protocol-01, appendix E.2.
const x = 'JrQLj5P_89iXES9-vFgrIy29clF9CC_oPPsw3c5D0bs';
const key = signingKeyOf(
  createPrivateKey({
    format: 'jwk',
    key: { kty: 'OKP', crv: 'Ed25519', x, d: 'n4Ni-HpISpVObnQMW0wOhCKROaIKqKtW_2ZYb2p9KcU' },
  }),
);
const origin = 'https://signature-agent.test';
const created = 1735689600;

test.each([
  {
    form: 'string',
    expires: 1735693200,
    agent: `"${origin}"`,
    nonce: 'e8N7S2MFd/qrd6T2R3tdfAuuANngKI7LFtKYI/vowzk4lAZYadIX6wW25MwG7DCT9RUKAJ0qVkU0mEeLElW1qg==',
    signature: 'jdq0SqOwHdyHr9+r5jw3iYZH6aNGKijYp/EstF4RQTQdi5N5YYKrD+mCT1HA1nZDsi6nJKuHxUi/5Syp3rLWBA==',
  },
  {
    form: 'dictionary',
    expires: 4889289600,
    agent: `sig2="${origin}"`,
    nonce: 'n9p433xm+NJ3ph3upfBIGmsuwHw387YV7Q/F+6BSpGCVjYCqQw6rznNA8PVVLySrAWsv0hQtFioQb6E1YsauiA==',
    signature: 'CGokAoY/FrPpyuzTe1Fb2kLTAH9Idw6qSFd1+D77r1firsMRCxeuLu5e6O+ek3zQgDMAzjiXtLVfqE00xnABCQ==',
  },
])('the published vector for the $form form', ({ form, expires, nonce, agent, signature }) => {
  const headers = Object.fromEntries(
    signRequest('example.com', key, { origin, form }, { label: 'sig2', created, expires, nonce }),
  );
  expect(headers).toMatchObject({ 'Signature-Agent': agent, Signature: `sig2=:${signature}:` });
});

test('the published vector for the key directory', () => {
  const body = JSON.stringify({ keys: [{ kty: 'OKP', crv: 'Ed25519', kid: key.id, x, use: 'sig' }] });
  expect(
    Object.fromEntries(signDirectory('signature-agent.test', body, [key], { created, expires: 4889289600 }))
      .Signature,
  ).toBe(
    'binding=:l6P8R67tm3kujAxbHWio7ll01qrEZ0dKD/WWlGhNYEmTnFZM8Wt0VQ9zqGfvo7T/UMkBxsigzChM1Gpz7gOVBg==:',
  );
});

test.each([
  ['string', '"https://operator.demo"'],
  ['dictionary', 'sig1="https://operator.demo"'],
  ['directory-url', 'sig1="https://operator.demo/.well-known/http-message-signatures-directory"'],
])('another implementation verifies every hop in the %s form', async (signatureForm, agent) => {
  const world = await openWorld(onTestFinished, {
    'a.demo': forwardingToWww('a.demo'),
    'www.a.demo': cardSite(),
  });
  world.app.settings.identities.set({ ...IDENTITY, signatureForm });
  await world.probe('a.demo');
  const [jwk] = world.app.settings.identities.directory().keys;
  const keyLookup = async ({ keyid }) =>
    keyid === jwk.kid
      ? { verify: createVerifier(createPublicKey({ format: 'jwk', key: jwk }), 'ed25519') }
      : null;

  for (const { host, path, headers } of world.log.requests) {
    expect(headers).toMatchObject({
      'signature-agent': agent,
      'user-agent': 'TestBot/2.1 (+https://operator.demo/bot)',
    });
    expect(
      await httpbis.verifyMessage({ keyLookup }, { method: 'GET', url: `https://${host}${path}`, headers }),
    ).toBe(true);
  }
  expect(new Set(world.log.requests.map(({ headers }) => headers.signature)).size).toBe(4);
});

test('the key is owner-only, and the public test key is refused', async () => {
  const { app } = await openWorld(onTestFinished, {});
  const file = join(app.folder.keys, `census-${app.settings.identities.keys.census.current().id}.pem`);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  writeFileSync(file, key.privateKey.export({ type: 'pkcs8', format: 'pem' }));
  expect(() => new KeyRing(app.folder.keys, 'census').current()).toThrow(/public test key/);
});

test.each([
  [{ token: 'Bot2' }, /letters/],
  [{ token: 'EmissarBot' }, /another operator/],
  [{ version: '1\r\nX: y' }, /version/],
  [{ policyUrl: 'http://operator.demo/' }, /https/],
  [{ signatureAgent: 'operator.demo' }, /key directory site/],
])('the identity %j is refused', (change, message) => {
  expect(() => identityFrom({ ...IDENTITY, ...change })).toThrow(message);
});

test('a signature is valid at a site whose clock is 30 seconds behind ours, and at one that agrees', () => {
  const stamp = freshStamp('example.com', 'secret');
  const now = Date.now() / 1000;
  expect(stamp.created).toBeLessThanOrEqual(now - 30);
  expect(stamp.expires).toBeGreaterThan(now + 20);
});
