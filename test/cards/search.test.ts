import { afterAll, beforeAll, expect, test } from 'vitest';
import { findCards } from '../../electron/app/find-cards';
import { jsonPage } from '../../electron/demo/site';
import { MIGRATIONS } from '../../electron/store/migrations';
import { CARD_PATH } from '../../shared/census/method';
import { CARD, cleanUps, numbered, openWorld, routes } from '../support/world';

const CARDS = {
  'zh.demo': { description: '我们提供餐厅预订服务' },
  'ja.demo': { description: 'レストランのご予約を承ります' },
  'cpp.demo': { description: 'Reviews C++ code with AI 🚀', capabilities: { streaming: true } },
  'c.demo': { description: 'Mails a C café', capabilities: { streaming: true, pushNotifications: true } },
  'marks.demo': { description: `Ze${'\u0301\u0316'.repeat(20_000)}bra` },
  'url.demo': {
    supportedInterfaces: [{ url: 'https://api.vendor.demo/v2/a2a' }],
    capabilities: { pushNotifications: true },
    securitySchemes: { b: { scheme: { $case: 'httpAuthSecurityScheme', value: { scheme: 'Bearer' } } } },
  },
};
const cleanUp = cleanUps();
let world;
beforeAll(async () => {
  world = await openWorld(cleanUp.add, (host) =>
    routes({ [CARD_PATH]: jsonPage({ ...CARD, provider: { organization: host }, ...CARDS[host] }) }),
  );
  await world.crawl([...Object.keys(CARDS), ...numbered(54)]);
});
afterAll(cleanUp.undo);

const search = (query) => world.app.cards.search({ crawlId: 1, ...query });
const domainsOf = ({ rows }) => rows.map(({ domain }) => domain);

test.each([
  ['预订', 'zh.demo'],
  ['予約', 'ja.demo'],
  ['ﾚｽﾄﾗﾝ', 'ja.demo'],
  ['c++', 'cpp.demo'],
  ['🚀', 'cpp.demo'],
  ['ai', 'cpp.demo'],
  ['CAFE mails', 'c.demo'],
  ['zebra', 'marks.demo'],
  ['café, mails!', 'c.demo'],
  ['(C++)', 'cpp.demo'],
  ['"a c"', 'c.demo'],
  ['“code  with” reviews.', 'cpp.demo'],
  ['https://zh.demo/.well-known/agent-card.json', 'zh.demo'],
  ['https://api.vendor.demo/v2/a2a', 'url.demo'],
  ['https://zh.demo/', 'zh.demo'],
])('%s finds only %s', async (text, domain) => {
  expect(domainsOf(await search({ search: text }))).toEqual([domain]);
});

test.each(['json', 'well-known', 'https', '"with code"', '"agent mails"'])(
  '%s finds nothing',
  async (text) => {
    expect(domainsOf(await search({ search: text }))).toEqual([]);
  },
);

test('the stored analysis gives the same results as a fresh one', async () => {
  const stored = await world.app.cards.all(1, 'demo');
  world.db.exec('UPDATE cards SET sha256 = NULL');
  const fresh = findCards(world, { crawlId: 1, search: 'demo' });
  expect(fresh).toEqual(stored.map(({ card }) => ({ ...card, id: expect.any(Number) })));
  expect(fresh.length).toBeGreaterThan(0);
});

test('two capabilities can be required together', async () => {
  const filters = { capability: ['streaming', 'pushNotifications'] };
  expect(domainsOf(await search({ filters }))).toHaveLength(3);
  expect(domainsOf(await search({ filters, allOf: ['capability'] }))).toEqual(['c.demo']);
});

test('a facet says how many values it leaves out, and never leaves out a chosen one', async () => {
  const { facets, unlisted } = await search({ filters: { provider: ['zh.demo'] } });
  expect([facets.provider.length, facets.provider.at(-1), unlisted.provider]).toEqual([
    51,
    { value: 'zh.demo', count: 1 },
    9,
  ]);
});

test('an export holds the cards that were shown', async () => {
  const ids = (await search({ search: 'c++' })).rows.map(({ id }) => id);
  expect(JSON.parse(await world.app.cards.export({ crawlId: 1, ids }, 'json'))).toMatchObject([
    { domain: 'cpp.demo' },
  ]);
});

test("the JavaScript SDK's spelling of a scheme counts by its type, in stored crawls too", async () => {
  const bearers = async () => domainsOf(await search({ filters: { security: ['http:bearer'] } }));
  expect(await bearers()).toEqual(['url.demo']);
  world.db.exec(`UPDATE cards SET security_schemes = '["other"]' WHERE domain = 'url.demo'`);
  world.db.exec(MIGRATIONS[8].slice(MIGRATIONS[8].indexOf('UPDATE')));
  expect(await bearers()).toEqual(['url.demo']);
});
