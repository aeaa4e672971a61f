import type { Cdn } from './cdns';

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

/** As the vendors document them. AWS WAF can also run without a CDN. */
const FIREWALLS = [
  { name: 'Cloudflare', header: 'cf-mitigated', cdn: 'cloudflare' },
  { name: 'Vercel', header: 'x-vercel-mitigated', cdn: 'vercel' },
  { name: 'AWS WAF', header: 'x-amzn-waf-action', cdn: null },
] as const;

const EACH_MARK = (Object.keys(MARKS) as Cdn[]).flatMap((cdn) =>
  Object.entries(MARKS[cdn]).map(([header, mark]) => ({ cdn, header, mark })),
);

export type Firewall = (typeof FIREWALLS)[number]['name'];

export interface CdnSigns {
  cdn: Cdn | null;
  /** The one that answered in the site's place. */
  firewall: Firewall | null;
  /** That answer is a test for browsers, and not a plain refusal. */
  isChallenge: boolean;
}

/** Where a response shows two CDNs, it counts for the one whose firewall answered, or else for the outer one. */
export function cdnSignsIn(headers: readonly (readonly [name: string, value: string])[]): CdnSigns {
  const values = new Map<string, string>();
  for (const [name, value] of headers) values.set(name.toLowerCase(), value.trim());
  const firewall = FIREWALLS.find(({ header }) => values.has(header));
  const marked = EACH_MARK.find(
    ({ header, mark }) => values.has(header) && (mark === true || mark.test(values.get(header) ?? '')),
  );
  return {
    cdn: firewall?.cdn ?? marked?.cdn ?? null,
    firewall: firewall?.name ?? null,
    isChallenge: /^(challenge|captcha)$/i.test(values.get(firewall?.header ?? '') ?? ''),
  };
}
