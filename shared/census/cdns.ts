import { plural, formatCount, formatShare, type TextColumn } from '../basics/format';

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

export const cdnColumns = (checked: number): TextColumn<CdnTotal>[] => [
  { heading: 'CDN', cell: ({ name }) => CDN_NAMES[name] },
  { heading: 'Domains', numeric: true, cell: ({ domains }) => formatCount(domains) },
  { heading: 'Share of checked', numeric: true, cell: ({ domains }) => formatShare(domains, checked) },
  { heading: 'Cards', numeric: true, cell: ({ cards }) => formatCount(cards) },
  { heading: 'Challenged', numeric: true, cell: ({ challenged }) => formatCount(challenged) },
  { heading: 'Share challenged', numeric: true, cell: (cdn) => formatShare(cdn.challenged, cdn.domains) },
];

/** What the operator can do about the challenges. Null if a CDN sent none. */
export function describeChallenges(cdns: readonly CdnTotal[]): string | null {
  const [most] = cdns.filter(({ challenged }) => challenged > 0).sort((a, b) => b.challenged - a.challenged);
  if (!most) return null;
  const name = CDN_NAMES[most.name];
  return `${formatCount(most.challenged)} of the ${plural(most.domains, 'domain')} behind ${name} answered with a bot challenge, so the crawl could not see whether they have a card. Registering your bot with ${name} may reduce that number.`;
}

/** A header that each CDN adds, and its value where the name alone is not enough. One that often stands in front of another comes first. */
const MARKS: Record<Cdn, Record<string, RegExp | true>> = {
  cloudflare: { 'cf-ray': true, server: /^cloudflare$/i },
  imperva: { 'x-iinfo': true },
  sucuri: { 'x-sucuri-id': true },
  akamai: { 'akamai-grn': true, 'x-akamai-transformed': true, server: /^AkamaiGHost$/i },
  'azure-front-door': { 'x-azure-ref': true },
  cloudfront: { 'x-amz-cf-id': true, server: /^CloudFront$/i },
  bunny: { server: /^BunnyCDN/i },
  fastly: { 'x-fastly-request-id': true, 'x-served-by': /^cache-/ },
  vercel: { 'x-vercel-id': true, server: /^Vercel$/i },
  netlify: { 'x-nf-request-id': true, server: /^Netlify$/i },
};

interface FirewallMarks {
  cdn: Cdn | null;
  /** It comes with every answer in the site's place. Those are challenges if its value fits `challenge`, or always. */
  header?: string;
  challenge?: RegExp;
  cookie?: RegExp;
  /** In the start of the body. */
  body?: RegExp;
}

const ACTION = /^(challenge|captcha)$/i;

/** Several send a challenge as a 200 or a 202, which would otherwise read as "no card". */
const FIREWALLS = {
  // These three headers are in their vendors' documentation. AWS WAF can also run without a CDN.
  Cloudflare: { cdn: 'cloudflare', header: 'cf-mitigated', challenge: ACTION },
  Vercel: { cdn: 'vercel', header: 'x-vercel-mitigated', challenge: ACTION },
  'AWS WAF': { cdn: null, header: 'x-amzn-waf-action', challenge: ACTION },
  // From Anubis's source: its cookies, and the element that holds the puzzle.
  Anubis: { cdn: null, cookie: /^[\w.-]*anubis-cookie-verification=/, body: /id="anubis_challenge"/ },
  // Fastly documents the cookie that starts a client challenge.
  Fastly: { cdn: 'fastly', cookie: /^_fs_ch_st_/, body: /<title>Client Challenge<\/title>[^]*\/_fs-ch-/ },
  // The rest are from responses that users have published. Imperva adds its script to real pages too, but those have a title.
  SiteGround: { cdn: null, header: 'sg-captcha' },
  Imperva: { cdn: 'imperva', body: /\/_Incapsula_Resource\?(?<!<title[^]*)(?![^]*<title)/ },
  Imunify360: { cdn: null, body: /Access denied by Imunify360|<title>One moment, please\.\.\.<\/title>/ },
  Sucuri: { cdn: 'sucuri', body: /sucuri_cloudproxy_js=/ },
} satisfies Record<string, FirewallMarks>;

export const MARKED_BODY_LENGTH = 4_096;
const EACH_FIREWALL = Object.entries(FIREWALLS) as [Firewall, FirewallMarks][];

const EACH_MARK = (Object.keys(MARKS) as Cdn[]).flatMap((cdn) =>
  Object.entries(MARKS[cdn]).map(([header, mark]) => ({ cdn, header, mark })),
);

export type Firewall = keyof typeof FIREWALLS;

export interface CdnSigns {
  cdn: Cdn | null;
  /** The one that answered in the site's place. */
  firewall: Firewall | null;
  /** That answer is a test for browsers, and not a plain refusal. */
  isChallenge: boolean;
}

/** Where a response shows two CDNs, it counts for the one whose firewall answered, or else for the outer one. */
export function cdnSignsIn(
  headers: readonly (readonly [name: string, value: string])[],
  bodyStart = '',
): CdnSigns {
  const values = new Map<string, string>();
  for (const [name, value] of headers) values.set(name.toLowerCase(), value.trim());
  const setsCookie = (cookie: RegExp): boolean =>
    values.has('set-cookie') &&
    headers.some(([name, value]) => /^set-cookie$/i.test(name) && cookie.test(value.trim()));
  const [firewall = null, marks] =
    EACH_FIREWALL.find(
      ([, { header, cookie, body }]) =>
        values.has(header ?? '') || (cookie && setsCookie(cookie)) || body?.test(bodyStart),
    ) ?? [];
  const marked = EACH_MARK.find(
    ({ header, mark }) => values.has(header) && (mark === true || mark.test(values.get(header) ?? '')),
  );
  return {
    cdn: marks?.cdn ?? marked?.cdn ?? null,
    firewall,
    isChallenge: marks !== undefined && (marks.challenge?.test(values.get(marks.header ?? '') ?? '') ?? true),
  };
}
