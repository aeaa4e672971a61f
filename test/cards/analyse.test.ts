import { expect, test } from 'vitest';
import { analyseCards } from '../../electron/cards/analyse';
import { readFacts } from '../../shared/cards/cards';
import { validCard } from '../support/cards';

/** Takes cards by their domains, best-ranked first. */
function analyse(cards) {
  const bodies = Object.values(cards).map((card) => (typeof card === 'string' ? card : JSON.stringify(card)));
  const held = Object.keys(cards).map((domain, id) => ({
    id,
    domain,
    ...readFacts({ json: JSON.parse(bodies[id]), shape: 'card-v1', header: () => [] }),
  }));
  return [
    ...analyseCards({ held, removed: [], keptGroups: new Map(), bodyOf: (id) => bodies[id] }).held.values(),
  ];
}
const groupsOf = (cards) => analyse(cards).map(({ group }) => group);

test.each([
  ['https://api.a.com/x', 'own'],
  ['HTTPS://A.COM./', 'own'],
  ['https://b.org', 'other'],
  ['grpcs://b.org:443', 'other'],
  ['https://8.8.8.8/', 'other'],
  ['https://[2606:4700::1]/', 'other'],
  ['https://notexample.com', 'other'],
  ['https://example.com', 'notPublic'],
  ['https://agent.example.org', 'notPublic'],
  ['http://a.com', 'notPublic'],
  ['https://localhost', 'notPublic'],
  ['https://agent.internal', 'notPublic'],
  ['https://agent.default.svc', 'notPublic'],
  ['https://nas.lan', 'notPublic'],
  ['https://agent.demo', 'notPublic'],
  ['https://a.github.io', 'other'],
  ['https://10.0.0.1', 'notPublic'],
  ['https://0x7f.1', 'notPublic'],
  ['a.com:443', 'notPublic'],
  ['/a2a', 'notPublic'],
  ['', 'none'],
  [['http://localhost', 'https://b.org', 'https://a.com'], 'own'],
])('the endpoint %j of a.com is of the class %s', (url, endpointClass) => {
  expect(analyse({ 'a.com': validCard(url, 's') })[0].endpointClass).toBe(endpointClass);
});

test('a bare host and port is an endpoint for gRPC', () => {
  const supportedInterfaces = [{ url: 'rpc.a.com:443', protocolBinding: 'GRPC', protocolVersion: '1.0' }];
  expect(analyse({ 'a.com': validCard('', 's', { supportedInterfaces }) })).toMatchObject([
    { stage: 'distinct', endpoint: 'rpc.a.com:443', protocolVersion: '1.0' },
  ]);
});

test('a public endpoint joins cards, whatever the case of its host or its last slash', () => {
  const urls = [
    'https://e.com/a',
    'https://E.com:443/a/?x',
    'https://e.com/A',
    'https://e.com:8/a',
    'https://localhost',
    'https://localhost',
  ];
  expect(
    groupsOf(Object.fromEntries(urls.map((url, index) => [`d${index}.com`, validCard(url, `s${index}`)]))),
  ).toEqual([0, 0, 2, 3, 4, 5]);
});

test('a template joins cards that differ only by their domains and names', () => {
  const shop = (domain, name, more = {}) => [
    domain,
    validCard(`https://${domain}`, '', {
      name,
      skills: [{ id: 'buy', description: `${name} at ${domain.toUpperCase()}` }],
      ...more,
    }),
  ];
  const shops = [
    shop('a.com', 'Ann (a.com)', { capabilities: { streaming: true, pushNotifications: false } }),
    shop('www.b.com', 'Bee', { version: '2', capabilities: { pushNotifications: false, streaming: true } }),
    shop('c.com', 'Cee', { capabilities: { streaming: true } }),
    shop('d.com', 'Dee', { skills: [] }),
    shop('e.com', 'Eee', { skills: [] }),
    shop('f.com', 'Eff', { skills: [], version: '2' }),
  ];
  expect(groupsOf(Object.fromEntries(shops))).toEqual([0, 0, 2, 3, 3, 5]);
});

test("a platform's tenants are one group, and its own card and its other customers are not", () => {
  const card = (url, ...ids) =>
    validCard(url, '', { skills: ids.map((id) => ({ id, description: `Only at ${url}` })) });
  expect(
    groupsOf({
      'a.com': card('https://a.shops.com/mcp', 'buy', 'find'),
      'b.com': card('https://api.shops.com/b', 'find', 'buy'),
      'c.com': card('https://api.shops.com/c', 'buy'),
      'shops.com': card('https://api.shops.com/own', 'buy', 'find'),
      'd.com': card('https://api.malls.com/d', 'buy', 'find'),
      'e.com': card('http://api.shops.com/e', 'buy', 'find'),
      'f.com': card('https://api.shops.com/f'),
      'g.com': card('https://api.shops.com/g'),
    }),
  ).toEqual([0, 0, 2, 3, 4, 5, 6, 7]);
});

test.each([
  [
    ['1.0', '1.0.1', 'v0.3'],
    ['0.3', '1.0'],
  ],
  [['2025-06-18', 'latest'], ['other']],
  [[1], []],
])('the protocol versions %j count as %j', (declared, protocolVersions) => {
  const supportedInterfaces = declared.map((protocolVersion) => ({ protocolVersion }));
  expect(analyse({ 'a.com': { supportedInterfaces } })).toMatchObject([{ protocolVersions }]);
});

test('a chain of links is one group, and its best valid card is the distinct one', () => {
  const cards = analyse({
    'a.com': validCard('https://one.com', 'x', { version: 1 }),
    'b.com': validCard('https://two.com', 'y'),
    'c.com': validCard('https://one.com', 'y'),
  });
  expect(cards.map(({ group, stage, leadsGroup, errors }) => [group, stage, leadsGroup, errors])).toEqual([
    [0, 'served', true, ['field-type']],
    [0, 'distinct', false, []],
    [0, 'publicEndpoint', false, []],
  ]);
});

test('a card that nests too deep to walk is still analysed', () => {
  const deep = `{"supportedInterfaces": [], "x": ${'['.repeat(50_000)}${']'.repeat(50_000)}}`;
  expect(groupsOf({ 'a.com': deep, 'b.com': deep })).toEqual([0, 0]);
});
