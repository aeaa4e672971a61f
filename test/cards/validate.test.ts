import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { payloadsOf } from '../../electron/cards/signed-payload';
import { validateCard } from '../../electron/cards/validate';
import { currentCard, olderCard } from '../../electron/demo/demo-cards';
import { Dice } from '../../electron/demo/dice';
import { BLOCKED_ADDRESS, jsonPage } from '../../electron/demo/site';
import { CARD_PATH } from '../../shared/census/method';
import { cardSigner } from '../support/card-signer';
import { runCli } from '../support/cli';
import { openWorld, routes } from '../support/world';

const business = { host: 'a.org', brand: 'a', trade: 'market' };
const V1 = currentCard(business, 'v1', new Dice(1), 0);
const V03 = currentCard(business, 'v0.3', new Dice(1), 0);
const at = (url, protocolBinding = 'JSONRPC') => ({
  ...V1,
  supportedInterfaces: [{ url, protocolBinding, protocolVersion: '1.0' }],
});
const secured = (card, s) => ({ ...card, securitySchemes: { ...card.securitySchemes, s } });
const withFlows = (flows) => secured(V1, { oauth2SecurityScheme: { flows } });
const GRANT = { tokenUrl: 'https://a.org/t', scopes: {} };
const FLOWS = '$.securitySchemes.s.oauth2SecurityScheme.flows';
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
  [{ ...V1, name: 'Caf\uFFFD' }, '$ warning encoding'],
  [{ data: V1 }, '$.data error card-shape'],
  [{ ...V1, securityRequirements: [{ s: [] }] }, '$.securityRequirements[0] warning requirement-version'],
  [
    { ...V1, signatures: [{ protected: btoa('{"alg":"ES256"}'), signature: 'a' }] },
    '$.signatures[0].protected warning signature-header',
  ],
  [{ ...V1, skills: [] }, '$.skills error non-empty-array'],
  [
    { ...V1, skills: [{ id: 'a', name: 'a', description: 'a', tags: [1] }] },
    '$.skills[0].tags[0] error field-type',
  ],
  [
    { ...V1, supportedInterfaces: [{ url: 'https://a.org', protocolBinding: 'JSONRPC' }] },
    '$.supportedInterfaces[0].protocolVersion error required-field',
  ],
  [
    {
      ...V1,
      supportedInterfaces: [{ url: 'https://a.org', protocolBinding: 'REST', protocolVersion: '1.0' }],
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
  [{ ...V1, url: 'https://a.org' }, '$.url note other-version-field'],
  [{ ...V03, provider: { organization: 'A' } }, '$.provider.url error required-field'],
  [{ ...V03, preferredTransport: undefined }, '$.preferredTransport warning preferred-transport'],
  [{ ...V03, url: '/a2a' }, '$.url error absolute-url'],
  [{ ...V03, securitySchemes: { x: { type: 'x402' } } }, '$.securitySchemes.x error security-scheme'],
  ...['a.org:8080/a2a', 'a.org:8080', 'https:/a.org', 'https://a.org/a b', ''].map((url) => [
    at(url),
    '$.supportedInterfaces[0].url error absolute-url',
  ]),
  [at('htps://a.org'), '$.supportedInterfaces[0].url error url-scheme'],
  ...['https://api.example.com', 'https://10.0.0.1', 'https://agent.internal', 'https://[::1]'].map((url) => [
    at(url),
    '$.supportedInterfaces[0].url warning public-url',
  ]),
  [at('localhost:50051', 'GRPC'), '$.supportedInterfaces[0].url warning public-url'],
  [{ ...V1, documentationUrl: 'javascript://a.org/' }, '$.documentationUrl error url-scheme'],
  [secured(V03, { type: 'apiKey', name: 'k', in: 'body' }), '$.securitySchemes.s.in error allowed-value'],
  [secured(V03, { type: 'oauth2', flows: {} }), '$.securitySchemes.s.flows error oauth-flow'],
  [
    secured(V03, { type: 'oauth2', flows: { password: { tokenUrl: 'https://a.org/t' } } }),
    '$.securitySchemes.s.flows.password.scopes error required-field',
  ],
  [
    withFlows({ authorizationCode: GRANT }),
    `${FLOWS}.authorizationCode.authorizationUrl error required-field`,
  ],
  [withFlows({ clientCredentials: GRANT, password: GRANT }), `${FLOWS} error oauth-flow`],
  [
    withFlows({ clientCredentials: { ...GRANT, scopes: ['read'] } }),
    `${FLOWS}.clientCredentials.scopes error field-type`,
  ],
  [
    secured(V1, { scheme: { $case: 'httpAuthSecurityScheme', value: { scheme: 'bearer' } } }),
    '$.securitySchemes.s warning sdk-spelling',
  ],
  [{ ...V03, capabilities: { extensions: [{}] } }, '$.capabilities.extensions[0].uri error required-field'],
])('card %#: one finding', (card, expected) => {
  const { findings, valid } = validate(card);
  expect([findings.map(({ path, severity, rule }) => `${path} ${severity} ${rule}`), valid]).toEqual([
    [expected],
    !expected.includes(' error '),
  ]);
});

test('an endpoint may have the form of its binding', () => {
  for (const card of [
    at('a.org:443', 'GRPC'),
    at('dns:///a.org:443', 'GRPC'),
    at('wss://a.org', 'https://a.org/websocket'),
  ])
    expect(validate(card).findings).toEqual([]);
});

test('findings are bounded, errors first, and the rest are counted', () => {
  const { findings } = validate({ ...V1, url: 'https://a.org', skills: Array(1_000).fill({}) });
  expect([findings.length, findings[499].severity, findings[500].message]).toEqual([
    501,
    'error',
    'There are 3501 more findings.',
  ]);
});

test('a UTF-16 file is invalid, and its fields are still checked', async () => {
  const world = await openWorld(onTestFinished, {});
  const file = world.file('card.json', Buffer.from(`\ufeff${JSON.stringify({ ...V1, name: 1 })}`, 'utf16le'));
  const { code, stdout } = await runCli(world.dataDir, 'validate', file, '--json');
  expect([code, JSON.parse(stdout)]).toMatchObject([
    1,
    { counted: false, findings: [{ rule: 'encoding' }, { path: '$.name' }] },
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

test('property: any value in any field gives findings that say how to fix it', () => {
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
  expect(payloadsOf(JSON.stringify(card))[0].text).toBe(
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
    'inner.demo': { dns: [BLOCKED_ADDRESS] },
  });
  world.app.desk.optOuts.add([{ entry: 'out.demo' }]);
  const verify = async (json, key = null) => (await world.app.cards.verify(JSON.stringify(json), key))[0];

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
  ).toMatchObject({ verified: true, message: expect.stringContaining('Not protected') });
  expect((await verify(await signed(V1, 'out.demo'))).message).toContain('opted out');
  expect((await verify(await signed(V1, 'inner.demo'))).message).toContain('non-public');
  expect([world.sentTo('keys.demo'), world.sentTo('out.demo')]).toEqual([['/jwks'], []]);
});
