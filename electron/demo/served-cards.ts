import { arrayIn, objectIn, type JsonObject } from '../../shared/basics/json';
import { currentCard, type Business } from './demo-cards';
import { Dice } from './dice';

/** As on the real web, many cards come from a host's template, and some are faulty. In percent. */
const ORIGINS = { own: 42, shopHost: 22, newsHost: 9, untagged: 7, unversioned: 4, local: 8, placeholder: 8 };

/** The seeds are the hosts' own, and give every customer the same skills and security. */
const TEMPLATES = { shopHost: { trade: 'market', seed: 3 }, newsHost: { trade: 'news', seed: 8 } } as const;

export function servedCard(
  business: Business & { rank: number },
  shape: 'v1' | 'v0.3',
  dice: Dice,
  revision: number,
): JsonObject {
  // The first site is the one that the console offers as an example of a good card.
  const origin = business.rank === 1 ? 'own' : new Dice(business.rank + 4e7).weighted(ORIGINS);
  if (origin === 'shopHost' || origin === 'newsHost') {
    const { trade, seed } = TEMPLATES[origin];
    const card = currentCard({ ...business, trade }, shape, new Dice(seed), 0);
    // The shop platform lets each tenant word its skills, so only their IDs and the endpoint's site show the link.
    const skills = arrayIn(card.skills)
      .map(objectIn)
      .map((skill) =>
        origin === 'shopHost'
          ? {
              ...skill,
              description: `${String(skill.description)} For ${business.brand} ${business.trade} customers.`,
            }
          : skill,
      );
    return movedTo(
      { ...card, skills },
      business,
      `https://agents.${trade}-host.demo/${business.brand}-${business.trade}`,
    );
  }
  const card = currentCard(business, shape, dice, revision);
  const skills = arrayIn(card.skills)
    .map(objectIn)
    .map((skill) => ({
      ...skill,
      id: `${business.brand}-${String(skill.id)}`,
      ...(origin === 'untagged' && { tags: undefined }),
    }));
  const own = { ...card, skills, ...(origin === 'unversioned' && { version: 1 }) };
  if (origin === 'local') return movedTo(own, business, 'http://localhost:8000');
  return origin === 'placeholder' ? movedTo(own, business, 'https://example.com') : own;
}

function movedTo(card: JsonObject, { host }: Business, base: string): JsonObject {
  return JSON.parse(JSON.stringify(card).replaceAll(`https://agents.${host}`, base)) as JsonObject;
}
