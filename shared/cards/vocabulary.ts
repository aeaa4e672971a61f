// A string that a site chose can carry its name. Editions and removed cards keep only the words below,
// and count the rest as "other". Each function leaves its own result unchanged, so a removal moves no figure.
import type { Classification } from '../census/outcomes';
import { SECURITY_SCHEMES } from './declarations';

const OTHER = 'other';

const CAPABILITIES = ['streaming', 'pushNotifications', 'stateTransitionHistory', 'extendedAgentCard'];
export const CORE_BINDINGS = ['JSONRPC', 'GRPC', 'HTTP+JSON'];
const HTTP_SCHEMES = ['http:bearer', 'http:basic', 'http:digest', 'http:dpop', 'http:negotiate'];
const SCHEMES = [...SECURITY_SCHEMES.map(({ fact }) => fact), ...HTTP_SCHEMES];
const MEDIA_TYPES = [
  'application/json',
  'application/a2a+json',
  'application/ld+json',
  'application/octet-stream',
  'application/xml',
  'application/xhtml+xml',
  'application/javascript',
  'application/pdf',
  'binary/octet-stream',
  'text/html',
  'text/plain',
  'text/xml',
  'text/json',
  'text/javascript',
  'text/markdown',
  'image/gif',
  'image/png',
  'image/jpeg',
  'none',
  'invalid',
];
/** The first that a header has describes it. */
const CACHE_DIRECTIVES = ['no-store', 'no-cache', 'max-age'];

function known(vocabulary: readonly string[], word: string, otherwise = OTHER): string {
  return vocabulary.includes(word) ? word : otherwise;
}

export function knownMediaType(contentType: string): string {
  return known(MEDIA_TYPES, (contentType.split(';')[0] ?? '').trim().toLowerCase());
}

export function knownDetail({ outcome, detail }: Classification): string {
  return outcome === 'not-json' ? knownMediaType(detail ?? '') : (detail ?? '');
}

export function knownCacheControl(header: string): string {
  const directives = header.split(',').map((directive) => directive.split('=')[0]?.trim().toLowerCase());
  return CACHE_DIRECTIVES.find((directive) => directives.includes(directive)) ?? OTHER;
}

/** As `major.minor`. */
export function knownVersion(version: string): string {
  return /^v?(\d\.\d{1,2})(?!\d)/i.exec(version.trim())?.[1] ?? OTHER;
}

export const knownCapability = (name: string): string => known(CAPABILITIES, name);
export const knownBinding = (binding: string): string => known(CORE_BINDINGS, binding);
export const knownScheme = (scheme: string): string =>
  known(SCHEMES, scheme, scheme.startsWith('http:') ? `http:${OTHER}` : OTHER);
