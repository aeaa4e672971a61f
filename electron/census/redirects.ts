import { MAX_REDIRECTS } from '../../shared/census/method';
import type { RedirectFault } from '../../shared/census/outcomes';
import { isSameSite, normaliseName } from '../base/names';
import { canonicalPath } from './robots';

const REDIRECT_STATUSES = new Set([301, 302, 303, 307, 308]);
/** Longer than any server takes in a request line. It also bounds the work of matching robots.txt rules. */
const MAX_LOCATION_LENGTH = 8192;

export interface Target {
  host: string;
  /** With the query. */
  path: string;
}

export interface RedirectContext {
  domain: string;
  hopsFollowed: number;
  isOptedOut: (host: string) => boolean;
  robotsAllow: (path: string) => boolean;
  wasRequested: (target: Target) => boolean;
}

export type RedirectDecision =
  { kind: 'follow'; target: Target } | { kind: 'refuse'; fault: RedirectFault; url: string };

export function isRedirect(status: number): boolean {
  return REDIRECT_STATUSES.has(status);
}

export function urlOf({ host, path }: Target): string {
  return `https://${host}${path}`;
}

/** Equal for two spellings of one URL. */
export function targetKey({ host, path }: Target): string {
  return host + canonicalPath(path, 'path');
}

/** `locations` holds each Location header of the response. */
export function decideRedirect(
  from: Target,
  locations: readonly string[],
  context: RedirectContext,
): RedirectDecision {
  const url = resolveLocation(from, locations);
  if (!url) return { kind: 'refuse', fault: 'bad-location', url: (locations[0] ?? '').slice(0, 200) };
  const target = { host: normaliseName(url.hostname), path: url.pathname + url.search };
  const fault = firstFault(url, target, context);
  return fault ? { kind: 'refuse', fault, url: url.href } : { kind: 'follow', target };
}

function resolveLocation(from: Target, [location, ...others]: readonly string[]): URL | null {
  if (!location || location.length > MAX_LOCATION_LENGTH || others.some((other) => other !== location))
    return null;
  try {
    const url = new URL(location, urlOf(from));
    return url.hostname ? url : null;
  } catch {
    return null;
  }
}

function firstFault(url: URL, target: Target, context: RedirectContext): RedirectFault | null {
  if (!isSameSite(context.domain, target.host)) return 'cross-host';
  if (url.protocol !== 'https:') return 'not-https';
  if (url.port !== '') return 'bad-port';
  if (url.username !== '' || url.password !== '') return 'credentials';
  if (context.isOptedOut(target.host)) return 'opted-out';
  if (!context.robotsAllow(target.path)) return 'robots-disallowed';
  if (context.wasRequested(target)) return 'already-requested';
  return context.hopsFollowed >= MAX_REDIRECTS ? 'too-many' : null;
}
