import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { verifySignatures } from '../../electron/cards/verify-signatures';
import { jsonPage } from '../../electron/demo/site';
import { validate } from '../../electron/library';
import { validCard } from '../support/cards';
import { runCli } from '../support/cli';
import { openWorld, routes } from '../support/world';

const GOOD = validCard('https://a.org/a2a', 's');
const withVersion = (protocolVersion) => ({
  ...GOOD,
  supportedInterfaces: [{ ...GOOD.supportedInterfaces[0], protocolVersion }],
});

test.each([
  [validCard('https://agent.default.svc/a2a', 's'), 'public-url'],
  [validCard('https://a.org/v1/message:send', 's'), 'base-url'],
  [validCard('https://a.org/.well-known/agent-card.json', 's'), 'base-url'],
  [{ ...GOOD, defaultInputModes: ['text', 'image/*', 'text/plain; charset=utf-8'] }, 'media-type'],
  [{ ...GOOD, skills: [{ ...GOOD.skills[0], outputModes: ['json'] }] }, 'media-type'],
  [withVersion('1.0.0'), 'protocol-version'],
  [withVersion('latest'), 'protocol-version'],
])('mistake %# is one warning', (card, rule) => {
  expect(validate(card)).toMatchObject({ valid: true, findings: [{ severity: 'warning', rule }] });
});

test('a finding is placed at its key, or at the object that lacks it', () => {
  const text = `{\r\n  "supportedInterfaces": [],\r\n  "skills": [\r\n    {"id": 1}\r\n  ],\r\n  "securitySchemes": {"a.b": 1}\r\n}`;
  const places = Object.fromEntries(
    validate(Buffer.from(text)).findings.map(({ path, line, column }) => [path, `${line}:${column}`]),
  );
  expect(places).toMatchObject({
    '$.name': '1:1',
    '$.supportedInterfaces': '2:3',
    '$.skills[0].id': '4:6',
    '$.skills[0].name': '4:5',
    '$.securitySchemes["a.b"]': '6:23',
  });
  expect(validate('{\n "a": 1,\n}').findings).toMatchObject([{ line: 3, column: 1 }]);
});

test('doing what "as 1.0" says makes a v0.3 card valid as v1.0', () => {
  const old = {
    ...GOOD,
    supportedInterfaces: undefined,
    url: 'https://a.org/a2a',
    protocolVersion: '0.3.0',
    preferredTransport: 'GRPC',
  };
  const { valid, checkedAs, findings } = validate(old, { as: '1.0' });
  expect([validate(old).valid, valid, checkedAs]).toEqual([true, false, 'v1.0']);
  const supportedInterfaces = JSON.parse(/\[.*\]/.exec(findings[0].fix)[0]);
  expect([
    supportedInterfaces[0].protocolBinding,
    validate({ ...old, supportedInterfaces }, { as: '1.0' }).valid,
  ]).toEqual(['GRPC', true]);
});

test('a typed URL is fetched exactly, and its redirects pass the guard and the opt-outs', async () => {
  const site = routes({ '/my/card': jsonPage(GOOD) });
  const world = await openWorld(onTestFinished, { 'a.demo': site, 'out.demo': site });
  world.app.desk.optOuts.add([{ entry: 'out.demo' }]);
  const asked = [];
  const server = createServer(({ url }, response) => {
    asked.push(url);
    const location = new URLSearchParams(url.split('?')[1]).get('to');
    response.writeHead(location ? 302 : 200, location ? { location } : {}).end(JSON.stringify(GOOD));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const local = `http://localhost:${server.address().port}`;
  const urls = ['/card', '/?to=/secret', '/?to=https://a.demo/my/card', '/?to=https://out.demo/my/card'];
  const { code, stdout, stderr } = await runCli(
    world.dataDir,
    'validate',
    ...urls.map((path) => local + path),
    'https://a.demo/my/card',
    'https://out.demo/my/card',
  );
  expect([code, stdout.match(/: Valid\./g).length, asked]).toEqual([1, 3, urls]);
  expect(stderr).toMatch(
    /secret, to which it redirects, was not read[^]*on the opt-out list[^]*on the opt-out list/,
  );
  expect([world.sentTo('a.demo'), world.sentTo('out.demo')]).toEqual([['/my/card', '/my/card'], []]);
});

test('--strict fails on a warning, and a missing file does not hide the others', async () => {
  const world = await openWorld(onTestFinished, {});
  const file = world.file('card.json', JSON.stringify(withVersion('1.0.0')));
  const runs = await Promise.all(
    [[file], [file, '--strict'], ['missing.json', file]].map((args) =>
      runCli(world.dataDir, 'validate', ...args),
    ),
  );
  expect(runs.map(({ code, stdout }) => [code, /card\.json:1:\d+/.test(stdout)])).toEqual([
    [0, true],
    [1, true],
    [1, true],
  ]);
});

test('a part that an SDK leaves unsigned has its cause and remedy, and an unknown algorithm is unsupported', async () => {
  const { key, cards } = JSON.parse(readFileSync('test/cards/data/sdk-signed.json', 'utf8'));
  const verify = async (card) =>
    (await verifySignatures(JSON.stringify(card), { supplied: JSON.stringify(key) }))[0];
  const bearer = cards['javascript 1.3.0, bearer'];
  expect((await verify(bearer)).message).toMatch(
    /securitySchemes\.b\. It is written with "\$case".*AgentCard\.toJSON/,
  );
  expect(
    (await verify({ ...bearer, securityRequirements: [{ schemes: { b: { list: [] } } }] })).message,
  ).toMatch(/securityRequirements\[0\]\. The SDK drops empty values.*give it a value/);
  const withAlgorithm = (alg) => ({
    ...bearer,
    signatures: [{ protected: Buffer.from(JSON.stringify({ alg })).toString('base64url'), signature: 'AA' }],
  });
  expect(await verify(withAlgorithm('ES256K'))).toMatchObject({ verified: false, unsupported: true });
  expect((await verify(withAlgorithm('RS256'))).message).toContain('no key is of the type');
});
