import { arrayIn, objectIn, type JsonObject } from '../../shared/basics/json';
import { SECURITY_SCHEMES } from '../../shared/cards/declarations';
import { Dice } from './dice';

interface Trade {
  agent: string;
  description: string;
  skills: [name: string, description: string][];
}

export const TRADES = {
  travel: {
    agent: 'Trip Planner',
    description: 'Finds and books flights, trains and hotels, and rebooks when plans change.',
    skills: [
      ['Search fares', 'Compares fares across dates and carriers.'],
      ['Book a stay', 'Reserves a room with free cancellation.'],
      ['Rebook a trip', 'Offers other routes after a delay.'],
      ['Check entry rules', 'Lists the visas that a trip needs.'],
    ],
  },
  market: {
    agent: 'Shopping Assistant',
    description: 'Searches the catalogue, fills a basket and follows an order to the door.',
    skills: [
      ['Find products', 'Searches by need, size and budget.'],
      ['Check stock', 'Reports stock at nearby shops.'],
      ['Place an order', 'Checks out with a signed payment mandate.'],
      ['Track a parcel', 'Says where an order is.'],
      ['Start a return', 'Issues a return label.'],
      ['Compare items', 'Sets products side by side.'],
      ['Watch a price', 'Notifies when a price falls.'],
    ],
  },
  bank: {
    agent: 'Account Agent',
    description: 'Answers questions on balances and payments for signed-in customers.',
    skills: [
      ['List transactions', 'Returns recent transactions by category.'],
      ['Quote a transfer', 'Gives the rate and the fee.'],
      ['Freeze a card', 'Blocks a lost card at once.'],
    ],
  },
  cloud: {
    agent: 'Operations Agent',
    description: 'Deploys services, reads their logs and explains what they cost.',
    skills: [
      ['Deploy a service', 'Rolls out an image with health checks.'],
      ['Search logs', 'Finds errors in a time window.'],
      ['Explain a bill', 'Breaks down spending by project.'],
      ['Open an incident', 'Pages whoever is on call.'],
      ['Rotate a secret', 'Replaces a credential without downtime.'],
    ],
  },
  news: {
    agent: 'Archive Search',
    description: 'Searches published articles and summarises them with citations.',
    skills: [
      ['Search the archive', 'Finds articles by topic and date.'],
      ['Brief on a story', 'Summarises coverage with sources.'],
    ],
  },
  freight: {
    agent: 'Dispatch Desk',
    description: 'Quotes, books and tracks pallets and containers.',
    skills: [
      ['Quote a shipment', 'Prices a load by lane and weight.'],
      ['Book a pickup', 'Schedules a collection window.'],
      ['Prepare customs papers', 'Drafts the declaration.'],
    ],
  },
  weather: {
    agent: 'Forecast Agent',
    description: 'Gives forecasts and severe-weather warnings for any place.',
    skills: [
      ['Hourly forecast', 'Forecasts the next 48 hours.'],
      ['Warnings', 'Streams official warnings for a region.'],
    ],
  },
  labs: {
    agent: 'Docs Helper',
    description: 'Answers questions on the API, with working examples.',
    skills: [['Answer from the docs', 'Quotes the reference page that applies.']],
  },
} satisfies Record<string, Trade>;

export type TradeName = keyof typeof TRADES;

type CurrentShape = 'v1' | 'v0.3';
export type Shape = CurrentShape | 'older';

export interface Business {
  host: string;
  brand: string;
  trade: TradeName;
}

const capitalised = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

/** What cards of every version have. A later `revision` is the same agent, grown. */
export function olderCard({ host, brand, trade }: Business, dice: Dice, revision = 0): JsonObject {
  const { agent, description, skills }: Trade = TRADES[trade];
  const count = 1 + Math.floor(dice.next() * skills.length) + revision;
  return {
    name: `${capitalised(brand)} ${agent}`,
    description,
    url: `https://agents.${host}/a2a`,
    version: `${dice.pick([0, 1, 1, 2])}.${dice.pick([1, 2, 4]) + revision}.0`,
    ...(dice.chance(0.75) && {
      provider: { organization: `${capitalised(brand)} ${capitalised(trade)}`, url: `https://${host}` },
    }),
    ...(dice.chance(0.4) && {
      documentationUrl: `https://${host}/developers`,
      iconUrl: `https://${host}/icon.png`,
    }),
    capabilities: { streaming: dice.chance(0.55), pushNotifications: dice.chance(0.2) },
    defaultInputModes: ['text/plain', 'application/json'],
    defaultOutputModes: ['application/json'],
    skills: skills.slice(0, count).map(([name, text]) => ({
      id: name.toLowerCase().replaceAll(' ', '-'),
      name,
      description: text,
      tags: [trade],
    })),
  };
}

const BINDINGS = [['JSONRPC'], ['JSONRPC'], ['JSONRPC', 'HTTP+JSON'], ['HTTP+JSON'], ['JSONRPC', 'GRPC']];
const SCHEMES = [
  [],
  [],
  ['http'],
  ['http'],
  ['api-key'],
  ['oauth2'],
  ['oauth2', 'api-key'],
  ['openid-connect'],
  ['mtls', 'http'],
];

export function currentCard(
  business: Business,
  shape: CurrentShape,
  dice: Dice,
  revision: number,
): JsonObject {
  const { url, ...base } = olderCard(business, dice, revision);
  const bindings = dice.pick(BINDINGS);
  const schemes = dice.pick(SCHEMES);
  const samples = sampleSchemes(business.host, shape);
  const security = SECURITY_SCHEMES.filter(({ fact }) => schemes.includes(fact)).map(
    ({ fact, type, wrapper }) =>
      [fact, shape === 'v1' ? { [wrapper]: samples[fact] } : { type, ...samples[fact] }] as const,
  );
  const supportedInterfaces = bindings.map((protocolBinding) => ({
    url,
    protocolBinding,
    protocolVersion: '1.0',
  }));
  const additionalInterfaces = bindings.map((transport) => ({ url, transport }));
  const interfaces =
    shape === 'v1'
      ? { supportedInterfaces }
      : { url, protocolVersion: '0.3.0', preferredTransport: bindings[0], additionalInterfaces };
  return {
    ...base,
    ...interfaces,
    ...(security.length > 0 && { securitySchemes: Object.fromEntries(security) }),
  };
}

function sampleSchemes(host: string, shape: CurrentShape): Record<string, JsonObject> {
  const clientCredentials = { tokenUrl: `https://${host}/oauth/token`, scopes: { read: 'Read access' } };
  return {
    http: { scheme: 'Bearer' },
    'api-key': { name: 'X-API-Key', [shape === 'v1' ? 'location' : 'in']: 'header' },
    oauth2: { flows: { clientCredentials } },
    'openid-connect': { openIdConnectUrl: `https://${host}/.well-known/openid-configuration` },
    mtls: {},
  };
}

/** As on the real web, many cards come from a host's template, and some are faulty. In percent. */
const ORIGINS = { own: 42, shopHost: 22, newsHost: 9, untagged: 7, unversioned: 4, local: 8, placeholder: 8 };

/** The seeds are the hosts' own, and give every customer the same skills and security. */
const TEMPLATES = { shopHost: { trade: 'market', seed: 3 }, newsHost: { trade: 'news', seed: 8 } } as const;

export function servedCard(
  business: Business & { rank: number },
  shape: CurrentShape,
  dice: Dice,
  revision: number,
): JsonObject {
  // The first site is the one that the console offers as an example of a good card.
  const origin = business.rank === 1 ? 'own' : new Dice(business.rank + 4e7).weighted(ORIGINS);
  if (origin === 'shopHost' || origin === 'newsHost') {
    const { trade, seed } = TEMPLATES[origin];
    const card = currentCard({ ...business, trade }, shape, new Dice(seed), 0);
    // The shop platform lets each tenant word its skills, so only their IDs and the endpoint's site show the link.
    const customers = `${business.brand} ${business.trade} customers`;
    const reworded = withSkills(card, ({ description }) => ({
      description: `${String(description)} For ${customers}.`,
    }));
    const base = `https://agents.${trade}-host.demo/${business.brand}-${business.trade}`;
    return movedTo(origin === 'shopHost' ? reworded : card, business, base);
  }
  const card = withSkills(currentCard(business, shape, dice, revision), ({ id }) => ({
    id: `${business.brand}-${String(id)}`,
    ...(origin === 'untagged' && { tags: undefined }),
  }));
  const own = { ...card, ...(origin === 'unversioned' && { version: 1 }) };
  if (origin === 'local') return movedTo(own, business, 'http://localhost:8000');
  return origin === 'placeholder' ? movedTo(own, business, 'https://example.com') : own;
}

function withSkills(card: JsonObject, change: (skill: JsonObject) => JsonObject): JsonObject {
  const skills = arrayIn(card.skills).map(objectIn);
  return { ...card, skills: skills.map((skill) => ({ ...skill, ...change(skill) })) };
}

function movedTo(card: JsonObject, { host }: Business, base: string): JsonObject {
  return JSON.parse(JSON.stringify(card).replaceAll(`https://agents.${host}`, base)) as JsonObject;
}
