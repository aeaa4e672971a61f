import { generateKeyPairSync } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { AgentCard, canonicalizeAgentCard, generateAgentCardSignature } from '@a2a-js/sdk';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { payloadsOf } from '../../electron/cards/signed-payload';
import { verifySignatures } from '../../electron/cards/verify-signatures';
import { currentCard } from '../../electron/demo/demo-cards';
import { Dice } from '../../electron/demo/dice';
import { coversAll } from '../../shared/cards/validation';
import { cardSigner } from '../support/card-signer';
import { runCli } from '../support/cli';
import { CARD, hang, openWorld, routes } from '../support/world';

const SDK_SIGNED = JSON.parse(readFileSync('test/cards/data/sdk-signed.json', 'utf8'));
const { privateKey, publicKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
const PEM = publicKey.export({ type: 'spki', format: 'pem' });
const signWithSdk = generateAgentCardSignature(privateKey, { alg: 'ES256', kid: 'k', typ: 'JOSE' });
const demoCard = (seed, shape = 'v1') =>
  currentCard({ host: 'a.demo', brand: 'a', trade: 'market' }, shape, new Dice(seed), 0);

const verify = async (card, supplied = JSON.stringify(SDK_SIGNED.key)) =>
  (await verifySignatures(typeof card === 'string' ? card : JSON.stringify(card), { supplied }))[0];

/** The card with one of its values changed, for each of them. */
function* changesOf(value) {
  if (typeof value !== 'object') return yield typeof value === 'boolean' ? !value : `${value}x`;
  for (const [key, member] of Object.entries(value).filter(([name]) => name !== 'signatures'))
    for (const changed of changesOf(member)) yield Object.assign(structuredClone(value), { [key]: changed });
  yield Array.isArray(value) ? [...value, 'more'] : { ...value, more: 'x' };
}

test.each([
  ['python 0.3.26, plain', 'python-0.3', []],
  ['python 0.3.26, accents', 'python-0.3', []],
  ['python 1.1.0, plain', 'specification', []],
  ['python 1.1.0, accents', 'python-1', []],
  ['javascript 1.3.0, plain', 'specification', []],
  ['javascript 1.3.0, oauth', 'specification', []],
  ['javascript 1.3.0, bearer', 'javascript', ['$.securitySchemes.b']],
])('%s verifies in the form %s, and no change to it is called whole', async (name, form, unprotected) => {
  const card = SDK_SIGNED.cards[name];
  expect(await verify(card)).toMatchObject({ verified: true, form, unprotected });
  expect((await verify({ ...card, name: 'Another' })).verified).toBe(false);
  const twice = JSON.stringify(card).replace('{', '{"name":"Another",');
  for (const changed of [...changesOf(card), twice])
    expect(coversAll(await verify(changed, undefined))).toBe(false);
});

test('what the JavaScript SDK signs verifies, as it holds a card and as it serves one', async () => {
  for (let seed = 0; seed < 25; seed++) {
    const served = await signWithSdk(demoCard(seed));
    const held = await signWithSdk(AgentCard.fromJSON(demoCard(seed)));
    for (const card of [served, held, await signWithSdk(demoCard(seed, 'v0.3'))])
      expect((await verify(card, PEM)).verified).toBe(true);
    expect((await verify({ ...served, version: '9' }, PEM)).verified).toBe(false);
  }
});

test("property: our JavaScript form is the SDK's own", () => {
  const words = fc.constantFrom('', 'a', 'é"\n');
  const some = (fields) => fc.record(fields, { requiredKeys: [] });
  const list = (item) => fc.array(item, { maxLength: 2 });
  const named = (item) => fc.dictionary(fc.constantFrom('a', 'b'), item);
  const flow = some({ tokenUrl: words, scopes: named(words), pkceRequired: fc.boolean(), stray: words });
  const scheme = fc.oneof(
    some({ mtlsSecurityScheme: some({ description: words }) }),
    some({
      oauth2SecurityScheme: some({
        flows: fc.oneof(some({ authorizationCode: flow }), some({ deviceCode: flow })),
      }),
    }),
  );
  const card = some({
    name: words,
    url: words,
    iconUrl: words,
    capabilities: some({
      streaming: fc.boolean(),
      extensions: list(some({ required: fc.boolean(), params: named(fc.jsonValue({ maxDepth: 2 })) })),
    }),
    securitySchemes: named(scheme),
    securityRequirements: list(some({ schemes: named(some({ list: list(words) })) })),
    skills: list(some({ id: words, tags: list(words) })),
  });
  fc.assert(
    fc.property(card, (each) => {
      const text = JSON.stringify(each);
      expect(payloadsOf(text).find(({ form }) => form === 'javascript').text).toBe(
        canonicalizeAgentCard(JSON.parse(text)),
      );
    }),
    { numRuns: 300 },
  );
});

test('a change outside the matched form is named, and exits 1', async () => {
  const world = await openWorld(onTestFinished, {});
  const card = { ...(await signWithSdk(demoCard(1))), url: 'https://swapped.demo' };
  expect(
    await runCli(
      world.dataDir,
      'validate',
      world.file('card.json', JSON.stringify(card)),
      '--key',
      world.file('key.pem', PEM),
    ),
  ).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/covers only a part of the card.*Not protected.*\$\.url/),
  });
});

test('a PEM is read however it was pasted, and a bad key is told what is wrong', async () => {
  const card = await signWithSdk(demoCard(1));
  for (const pasted of [PEM.replace(/^/gm, '    '), PEM.replaceAll('\n', ' '), JSON.stringify(PEM)])
    expect((await verify(card, pasted)).verified).toBe(true);
  for (const [key, cause] of [
    [PEM.replace(/\n.{20}/, '\n'), 'cut short or damaged'],
    ['{"kty": "EC", "x": "a"}', 'no whole public key'],
    ['{"kty": ', 'syntax error'],
    ['secret', 'none of these'],
  ])
    await expect(verify(card, key)).rejects.toThrow(cause);
});

test('a silent jku is given up, and leaves the signature unchecked', async () => {
  const world = await openWorld(onTestFinished, {
    'mute.demo': routes({ '/jwks': hang }),
    'stuck.demo': { tls: 'hang' },
  });
  const check = async (host) =>
    (await world.app.cards.verify(JSON.stringify(await cardSigner().signed(CARD, host)), null))[0].message;
  for (const message of await Promise.all(['mute.demo', 'stuck.demo'].map(check)))
    expect(message).toMatch(/unchecked. No answer came in 5 s/);
});
