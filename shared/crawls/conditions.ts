import { sum } from '../basics/collections';
import { formatCount, plural } from '../basics/format';
import type { Range } from '../census/ranges';

export interface ExtraAuthorities {
  source: '--ca' | 'NODE_EXTRA_CA_CERTS';
  certificates: number;
  /** Of the file's text. */
  sha256: string;
}

/** What was trusted beside the runtime's own list of authorities. */
export interface TrustRecord {
  usesSystemStore: boolean;
  extra: ExtraAuthorities[];
}

export const NO_CHECK_TEXT = {
  unresolved: "the policy URL's host does not resolve",
  'non-public': "the policy URL's host has no public address",
  'opted-out': "the policy URL's host is in a network that has opted out",
  declined: 'the operator turned them off',
} as const;

export type NoCheckReason = keyof typeof NO_CHECK_TEXT;

export interface ConnectivityTally {
  /** Why no connectivity checks were made, if none were. */
  absence: NoCheckReason | null;
  made: number;
  lost: number;
}

export interface ResolverHabits {
  /** It gave an address for a name that does not exist. */
  rewrites: boolean;
  /** It withheld the address of a name that block lists hold. */
  filters: boolean;
}

/** What a crawl sent to the listed sites, and received from them. */
export interface SiteLoad {
  requests: number;
  /** Every attempt to connect. */
  connections: number;
  /** Of HTTP, with headers and before decompression. */
  bytes: number;
  /** The most requests that one IP address was sent within a second. */
  peakAddressRate: number;
}

/** Each completes "Its public key directory…". */
export const KEY_DIRECTORY_TEXT = {
  valid: 'was reachable and valid',
  faulty: 'was reachable but not valid, so sites may not have been able to verify the signatures',
  unreachable: 'could not be fetched, so sites could not verify the signatures',
} as const;

export type KeyDirectoryState = keyof typeof KEY_DIRECTORY_TEXT;

/** What one run of a crawl found of its own surroundings. */
export interface RunConditions {
  trust: TrustRecord;
  control: ConnectivityTally;
  resolver: ResolverHabits;
  /** Absent if it was not recorded. */
  load?: SiteLoad & { dnsChecks: number };
  /** What the busiest address or network would need for this run's requests, at the highest rate that it allowed. */
  providerSeconds?: number;
  /** As the system check found it shortly before the run. Absent if there was no such check. */
  keyDirectory?: KeyDirectoryState;
  /** The operator confirmed that the sites which failed at its start really were down. */
  failuresConfirmed?: true;
}

/** Each completes "N domains…". */
export const UNSEEN_CAUSE_TEXT = {
  'no-ipv6': 'had only IPv6 addresses, and no IPv6 connection succeeded on this network',
  'no-ipv4': 'could be tried only over IPv4, and no IPv4 connection succeeded on this network',
  filtered:
    'got the address 0.0.0.0 or ::, or the one that the resolver gives for a name that filters block, though a site can also publish it',
  refused: 'had a server or a provider that was refusing many of its sites at once',
  local: 'met a problem with the computer that ran the crawl, or with its network or resolver',
  crash:
    'had no result when Canvass crashed or was stopped without a pause, or when a restored backup was made',
  stopped: 'had not been checked when the crawl was finished early',
} as const;

/** Why a domain is unprocessed. */
export type UnseenCause = keyof typeof UNSEEN_CAUSE_TEXT;

/** Why this machine cannot see a site that others may. */
export type SiteCause = Exclude<UnseenCause, 'local' | 'crash' | 'stopped'>;

/** They are among the unprocessed. */
export interface UnseenTotal {
  range: Range;
  cause: UnseenCause;
  count: number;
}

/** A sentence for each cause that cost a domain. */
export function describeUnseen(unseen: readonly UnseenTotal[]): string[] {
  return Object.entries(UNSEEN_CAUSE_TEXT).flatMap(([cause, text]) => {
    const count = sum(unseen, (total) => (total.cause === cause ? total.count : 0));
    return count > 0 ? [`${plural(count, 'unprocessed domain')} ${text}.`] : [];
  });
}

/** Each completes "The resolver…". */
export function describeHabits({ rewrites, filters }: ResolverHabits): string[] {
  return [
    rewrites && 'gave addresses for names that do not exist',
    filters && 'seemed to block advertising domains',
  ].filter((habit) => habit !== false);
}

export function describeTrust({ usesSystemStore, extra }: TrustRecord): string {
  return [
    usesSystemStore ? "The built-in list and the system's" : 'The built-in list',
    ...extra.map(
      ({ source, certificates, sha256 }) =>
        `${formatCount(certificates)} from ${source} (SHA-256 ${sha256.slice(0, 12)}…)`,
    ),
  ].join(', and ');
}

/** Of all the runs that recorded them. Null if none did. */
export function describeConnectivityChecks(conditions: readonly (RunConditions | null)[]): string | null {
  const tallies = conditions.flatMap((each) => each?.control ?? []);
  if (tallies.length === 0) return null;
  const [made, lost] = [sum(tallies, (tally) => tally.made), sum(tallies, (tally) => tally.lost)];
  const counts =
    lost > 0
      ? `${formatCount(lost)} of ${formatCount(made)} failed`
      : made > 1
        ? `All ${formatCount(made)} passed`
        : `${made} passed`;
  const why = [...new Set(tallies.flatMap(({ absence }) => (absence ? NO_CHECK_TEXT[absence] : [])))].join(
    '; ',
  );
  if (why === '') return counts;
  return tallies.every(({ absence }) => absence)
    ? `None: ${why}`
    : `${counts}. None in part of the crawl: ${why}`;
}
