import { getOrInsert } from '../../shared/basics/collections';
import type { Scope } from '../../shared/visits/visits';
import type { RobotsRules } from '../census/robots';
import type { AgentsPolicy } from './agents-txt';

/** An origin gets this many requests before the user is asked. */
export const CONSENT_AFTER = 150;

export interface PublisherPolicy {
  robots: RobotsRules;
  robotsPerSecond: number | null;
  agents: AgentsPolicy;
}

/** One visit's dealings with one origin. */
export interface Account {
  sent: number;
  consented: number;
  errorsInARow: number;
  /** As the origin's shared pace last had it. */
  backoffUntil: number;
  /** Null while the policy files are being read. */
  policy: PublisherPolicy | null;
  agreedPerSecond: number | null;
}

export class VisitTally {
  haltedBecause: string | null = null;
  readonly accounts = new Map<string, Account>();
  /** Requests that were answered with a 4xx, with its status. */
  readonly rejected = new Map<string, number>();

  constructor(
    readonly scopes: Set<Scope>,
    /** Requests a second, by host. */
    private readonly agreedRates: ReadonlyMap<string, number> = new Map(),
  ) {}

  account(origin: string): Account {
    return getOrInsert(this.accounts, origin, () => ({
      sent: 0,
      consented: CONSENT_AFTER,
      errorsInARow: 0,
      backoffUntil: -Infinity,
      policy: null,
      agreedPerSecond: this.agreedRates.get(new URL(origin).hostname) ?? null,
    }));
  }
}
