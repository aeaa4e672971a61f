import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { payloadsOf } from '../../electron/cards/signed-payload';
import { validateCard } from '../../electron/cards/validate';
import { currentCard, olderCard } from '../../electron/demo/demo-cards';
import { Dice } from '../../electron/demo/dice';
import { BARRED_ADDRESS, jsonPage } from '../../electron/demo/site';
import { CARD_PATH } from '../../shared/method';
import { cardSigner } from '../support/card-signer';
import { runCli } from '../support/cli';
import { openWorld, routes } from '../support/world';

const business = { host: 'a.demo', brand: 'a', trade: 'market' };
const V1 = currentCard(business, 'v1', new Dice(1), 0);
const V03 = currentCard(business, 'v0.3', new Dice(1), 0);
const validate = (card) => validateCard(JSON.stringify(card));

test('finds nothing in sound cards of either version, with every kind of scheme', () => {
  for (let seed = 0; seed < 60; seed++) {
    for (const [shape, version] of [
      ['v1', 'v1.0'],
      ['v0.3', 'v0.3'],
    ]) {
      expect(validate(currentCard(business, shape, new Dice(seed), 0))).toMatchObject({
        valid: true,
        version,
        counted: true,
        findings: [],
      });
    }
  }
});

test.each([
  [{ ...V1, name: undefined }, '$.name error required-field'],
  [{ ...V1, skills: [] }, '$.skills error non-empty-array'],
  [
    { ...V1, skills: [{ id: 'a', name: 'a', description: 'a', tags: [1] }] },
    '$.skills[0].tags[0] error field-type',
  ],
  [
    { ...V1, supportedInterfaces: [{ url: 'https://a.demo', protocolBinding: 'JSONRPC' }] },
    '$.supportedInterfaces[0].protocolVersion error required-field',
  ],
  [
    {
      ...V1,
      supportedInterfaces: [{ url: 'https://a.demo', protocolBinding: 'REST', protocolVersion: '1.0' }],
    },
    '$.supportedInterfaces[0].protocolBinding warning binding',
  ],
  [
    { ...V1, securitySchemes: { 'my key': { type: 'http', scheme: 'bearer' } } },
    '$.securitySchemes["my key"] error security-scheme-version',
  ],
  [
    { ...V1, securitySchemes: { k: { apiKeySecurityScheme: { name: 'k', in: 'header' } } } },
    '$.securitySchemes.k.apiKeySecurityScheme.location error required-field',
  ],
  [
    { ...V1, securityRequirements: [{ schemes: { ghost: {} } }] },
    '$.securityRequirements[0].schemes.ghost error undefined-scheme',
  ],
  [{ ...V1, url: 'https://a.demo' }, '$.url note other-version-field'],
  [{ ...V03, provider: { organization: 'A' } }, '$.provider.url error required-field'],
  [{ ...V03, preferredTransport: undefined }, '$.preferredTransport warning preferred-transport'],
  [{ ...V03, url: '/a2a' }, '$.url error absolute-url'],
  [{ ...V03, securitySchemes: { x: { type: 'x402' } } }, '$.securitySchemes.x error security-scheme'],
])('card %#: one finding', (card, expected) => {
  const { findings, valid } = validate(card);
  expect([findings.map(({ path, severity, rule }) => `${path} ${severity} ${rule}`), valid]).toEqual([
    [expected],
    !expected.includes(' error '),
  ]);
});

test('recognises hybrids, older cards and other JSON', () => {
  expect([{ ...V03, ...V1 }, olderCard(business, new Dice(1)), { error: 1 }, []].map(validate)).toMatchObject(
    [
      { version: 'hybrid', valid: true },
      { version: 'older', counted: false, valid: false },
      { version: 'none' },
      { version: 'none' },
    ],
  );
});

test.each([
  ['{\n  "a": 1,\n}', 3, 1],
  ['{\r\n  "a": nope}', 2, 8],
  ['<html>', 1, 1],
  ['', 1, 1],
])('%j is not JSON at line %i, column %i', (text, line, column) => {
  expect(validateCard(text)).toMatchObject({ valid: false, position: { line, column } });
});

test('property: any value in any field gives findings that say how to mend it', () => {
  fc.assert(
    fc.property(
      fc.constantFrom(V1, V03),
      fc.constantFrom(...Object.keys({ ...V1, ...V03 }), 'security', 'securitySchemes'),
      fc.jsonValue(),
      (card, key, value) => {
        for (const { path, fix } of validate({ ...card, [key]: value }).findings)
          expect([path[0], fix.length > 0]).toEqual(['$', true]);
      },
    ),
  );
});

test("the payload is that of the specification's worked example", () => {
  const card = {
    name: 'Example Agent',
    description: '',
    capabilities: { streaming: false, pushNotifications: false, extensions: [] },
    skills: [],
    signatures: [{}],
  };
  expect(payloadsOf(card)[0].text).toBe(
    '{"capabilities":{"pushNotifications":false,"streaming":false},"description":"","name":"Example Agent","skills":[]}',
  );
});

test('verifies on request only, and fetches a jku only through the guard and the opt-out list', async () => {
  const { publicKey, jwks, signed } = cardSigner();
  const card = await signed(V1, 'keys.demo');
  const keys = routes({ '/jwks': jsonPage(jwks) });
  const world = await openWorld(onTestFinished, {
    'a.demo': routes({ [CARD_PATH]: jsonPage(card) }),
    'keys.demo': keys,
    'out.demo': keys,
    'inner.demo': { dns: [BARRED_ADDRESS] },
  });
  world.services.optOuts.add([{ entry: 'out.demo' }]);
  const verify = async (json, key = null) =>
    (await world.services.verifyCard(JSON.stringify(json), key, world.settings))[0];

  expect([(await runCli(world.dataDir, 'validate', 'a.demo')).code, world.sentTo('keys.demo')]).toEqual([
    0,
    [],
  ]);
  expect(await runCli(world.dataDir, 'validate', 'a.demo', '--verify')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('proves no identity'),
  });
  expect((await runCli(world.dataDir, 'validate', world.file('bad.json', '{}'))).code).toBe(1);

  const pem = publicKey.export({ type: 'spki', format: 'pem' });
  expect((await verify(card, pem)).verified).toBe(true);
  expect((await verify({ ...card, name: 'Changed' }, pem)).verified).toBe(false);
  expect(
    await verify({ ...(await signed(V03, 'keys.demo', 2)), url: 'https://swapped.demo' }, pem),
  ).toMatchObject({ verified: true, message: expect.stringContaining('not protected') });
  expect((await verify(await signed(V1, 'out.demo'))).message).toContain('opted out');
  expect((await verify(await signed(V1, 'inner.demo'))).message).toContain('non-public');
  expect([world.sentTo('keys.demo'), world.sentTo('out.demo')]).toEqual([['/jwks'], []]);
});
