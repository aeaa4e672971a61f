import { domainToASCII } from 'node:url';

const RESERVED_SUFFIX = /\.(?:local|localhost|test|invalid|example|internal|onion|arpa|alt)$/;
const LABEL = '[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?';
const HOST_NAME = new RegExp(`^${LABEL}(?:\\.${LABEL})+$`);
/** A URL parser takes such a name for an IPv4 address. */
const NUMERIC_END = /\.(?:\d+|0x[0-9a-f]*)$/;
const NEEDS_IDNA = /[^ -~]|xn--/;
/** `domainToASCII` would cut the name at these or decode them, and so make another name of it. */
const URL_SYNTAX = /[\s%/\\?#@:]/;
const PASTED_URL = /^(?:[a-z][a-z0-9+.-]*:)?\/\//i;

/** Lower case and punycode, without a trailing dot. The result may still be invalid. */
export function normaliseName(name: string): string {
  const lower = name.trim().toLowerCase();
  const ascii =
    NEEDS_IDNA.test(lower) && !URL_SYNTAX.test(lower) ? domainToASCII(name.trim()) || lower : lower;
  return ascii.endsWith('.') && !ascii.endsWith('..') ? ascii.slice(0, -1) : ascii;
}

/** The normalised name in what someone typed or pasted, which may be a URL. */
export function nameIn(entry: string): string {
  const text = entry.trim();
  if (!text.includes('/')) return normaliseName(text);
  const url = PASTED_URL.test(text) ? text.replace(PASTED_URL, 'https://') : `https://${text}`;
  const host = URL.canParse(url) ? new URL(url).hostname : '';
  return normaliseName(host.includes('.') ? host : text);
}

/** Takes a normalised name. An unknown top-level domain is left to DNS. */
export function isPublicName(name: string): boolean {
  return (
    name.length <= 253 &&
    HOST_NAME.test(name) &&
    !RESERVED_SUFFIX.test(name) &&
    !NUMERIC_END.test(name) &&
    (!name.includes('xn--') || domainToASCII(name) === name)
  );
}

export function withoutWww(name: string): string {
  return name.startsWith('www.') ? name.slice(4) : name;
}

export function isSameSite(listed: string, host: string): boolean {
  return withoutWww(host) === withoutWww(listed) && isPublicName(host);
}
