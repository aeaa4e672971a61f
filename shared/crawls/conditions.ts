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

export const NO_CONTROL_TEXT = {
  unresolved: "the policy URL's host does not resolve",
  'non-public': "the policy URL's host has no public address",
  declined: 'the operator turned them off',
} as const;

export type ControlAbsence = keyof typeof NO_CONTROL_TEXT;

export interface ControlTally {
  /** Why there was no control, if there was none. */
  absence: ControlAbsence | null;
  made: number;
  lost: number;
}

export interface ResolverHabits {
  /** It gave an address for a name that does not exist. */
  rewrites: boolean;
  /** It withheld the address of a name that block lists hold. */
  filters: boolean;
}

/** What one run of a crawl found of its own surroundings. */
export interface RunConditions {
  trust: TrustRecord;
  control: ControlTally;
  resolver: ResolverHabits;
  /** The operator confirmed that the sites which failed at its start really were down. */
  failuresConfirmed?: true;
}

/** Each completes "N domains…". */
export const BLIND_SPOT_TEXT = {
  'no-ipv6': 'had only IPv6 addresses, and IPv6 was not seen to work on this network',
  'no-ipv4': 'could be tried only over IPv4, and IPv4 was not seen to work on this network',
  filtered:
    'got the address 0.0.0.0 or ::, which is how a filtering resolver blocks a name, though a site can also publish it',
} as const;

/** Why this machine cannot see a site that others may. */
export type BlindSpot = keyof typeof BLIND_SPOT_TEXT;

/** They are among the unprocessed. */
export interface UnseenTotal {
  range: Range;
  cause: BlindSpot;
  count: number;
}

/** A sentence for each cause that cost a domain. */
export function describeUnseen(unseen: readonly UnseenTotal[]): string[] {
  return Object.entries(BLIND_SPOT_TEXT).flatMap(([cause, text]) => {
    const count = sum(unseen, (total) => (total.cause === cause ? total.count : 0));
    return count > 0 ? [`${plural(count, 'unprocessed domain')} ${text}.`] : [];
  });
}

/** Each completes "The resolver…". */
export function describeHabits({ rewrites, filters }: ResolverHabits): string[] {
  return [
    rewrites && 'gave addresses for names that do not exist',
    filters && 'withheld a name that block lists hold',
  ].filter((habit) => habit !== false);
}

export function describeTrust({ usesSystemStore, extra }: TrustRecord): string {
  return [
    usesSystemStore ? "The runtime's and the system's" : "The runtime's own",
    ...extra.map(
      ({ source, certificates, sha256 }) =>
        `${formatCount(certificates)} from ${source} (SHA-256 ${sha256.slice(0, 12)}…)`,
    ),
  ].join(', and ');
}

/** Of all runs together. A run of an earlier release made none. */
export function describeControls(conditions: readonly (RunConditions | null)[]): string {
  const tallies = conditions.map((each) => each?.control);
  const used = tallies.flatMap((tally) => (tally?.absence === null ? [tally] : []));
  const counts = `${formatCount(sum(used, ({ made }) => made))} made, ${formatCount(sum(used, ({ lost }) => lost))} lost`;
  const reasons = new Set(
    tallies.flatMap((tally) =>
      tally ? (tally.absence ? NO_CONTROL_TEXT[tally.absence] : []) : 'an earlier release made none',
    ),
  );
  if (reasons.size === 0) return counts;
  const why = [...reasons].join('; ');
  return used.length === 0 ? `None: ${why}` : `${counts}. None in part of the crawl: ${why}`;
}
