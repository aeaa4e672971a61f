import { plural, formatCount } from '../basics/format';

/** By the name that is stored, and given in JSON. An edition shows none of these. */
export const CDN_NAMES = {
  cloudflare: 'Cloudflare',
  imperva: 'Imperva',
  sucuri: 'Sucuri',
  akamai: 'Akamai',
  'azure-front-door': 'Azure Front Door',
  cloudfront: 'Amazon CloudFront',
  bunny: 'Bunny CDN',
  fastly: 'Fastly',
  vercel: 'Vercel',
  netlify: 'Netlify',
} as const;

export type Cdn = keyof typeof CDN_NAMES;

/** Of the checked domains behind one CDN. */
export interface CdnTotal {
  name: Cdn;
  domains: number;
  cards: number;
  challenged: number;
}

/** What the operator can do about the challenges. Null if a CDN sent none. */
export function describeChallenges(cdns: readonly CdnTotal[]): string | null {
  const [most] = cdns.filter(({ challenged }) => challenged > 0).sort((a, b) => b.challenged - a.challenged);
  if (!most) return null;
  const name = CDN_NAMES[most.name];
  return `${formatCount(most.challenged)} of the ${plural(most.domains, 'domain')} behind ${name} answered with a bot challenge, so the crawl could not see whether they have a card. Registering your bot with ${name} may reduce that number.`;
}
