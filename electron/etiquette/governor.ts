import { getOrInsert } from '../../shared/basics/collections';
import { messageOf } from '../../shared/basics/errors';
import { formatDuration } from '../../shared/basics/format';
import type { OriginBudget, Question, Scope } from '../../shared/visits/visits';
import type { Clock } from '../base/clock';
import { newUid } from '../base/hashes';
import { canonicalPath, decideRobots, matchesPattern, type RobotsRules } from '../census/robots';
import { retryAfterMs } from '../net/http/retry-after';
import type { PaceStore } from '../store/pace-store';
import { CEILING_PER_SECOND, OriginPace } from './origin-pace';
import type { PublisherPolicy } from './publisher-policy';
import { isOverload, isRejection } from './upstream';

/** An origin gets this many requests before the user is asked. */
const CONSENT_AFTER = 150;
const ERRORS_THAT_HALT = 3;
/** A visit does not sit out a longer wait. It says when to come back. */
const LONGEST_WAIT_MS = 300_000;
const NEEDS_LOGIN = new Set([401, 403]);
const SAFE_METHODS = new Set(['GET', 'HEAD', 'OPTIONS']);

export const changesState = (method: string): boolean => !SAFE_METHODS.has(method);

/** One visit's dealings with one origin. */
interface Account {
  sent: number;
  consented: number;
  errorsInARow: number;
  /** As the origin's shared pace last had it. */
  backoffUntil: number;
  /** Null while the policy files are being read. */
  policy: PublisherPolicy | null;
  agreedPerSecond: number | null;
}

export interface Proposal {
  method: string;
  url: URL;
  /** Tells it from other requests to the URL. */
  attempt: string;
  isPolicyFile: boolean;
  isOptedOut: boolean;
  isConfirmed: boolean;
  /** How many requests the visit expects to send to this origin in all. */
  expected: number;
}

/** A request's permission to go. */
export interface Turn {
  origin: string;
  id: string;
}

export type Decision =
  | { kind: 'send'; turn: Turn }
  | { kind: 'wait'; ms: number }
  /** The caller adds an action's body. */
  | { kind: 'ask'; question: Question }
  | { kind: 'refuse'; reason: string };

type RequestKey = Pick<Proposal, 'method' | 'url' | 'attempt'>;

const keyOf = ({ method, url, attempt }: RequestKey): string => `${method} ${url.href} ${attempt}`;

/** Null until the site's rate is known. */
function perSecondOf({ agreedPerSecond, policy }: Account): number | null {
  const asked = agreedPerSecond
    ? [agreedPerSecond]
    : policy && [policy.robotsPerSecond, policy.agents.maxPerSecond];
  return asked && Math.min(CEILING_PER_SECOND, ...asked.map((rate) => rate ?? Infinity));
}

/** Decides every request of a visit. It touches no socket or timer: it is handed the clock, and the paces of all visits. */
export class Governor {
  haltedBecause: string | null = null;
  readonly scopes: Set<Scope>;
  private readonly accounts = new Map<string, Account>();
  /** Requests that were answered with a 4xx, with its status. */
  private readonly rejected = new Map<string, number>();

  constructor(
    private readonly paces: Pick<PaceStore, 'update' | 'forget'>,
    private readonly clock: Pick<Clock, 'now' | 'wall'>,
    scopes: readonly Scope[],
    /** Requests a second, by host. */
    private readonly agreedRates: Record<string, number> = {},
  ) {
    this.scopes = new Set(['read', ...scopes]);
    paces.forget((state) => OriginPace.at(clock.now(), clock.wall(), state).isIdle);
  }

  account(origin: string): Account {
    return getOrInsert(this.accounts, origin, () => ({
      sent: 0,
      consented: CONSENT_AFTER,
      errorsInARow: 0,
      backoffUntil: -Infinity,
      policy: null,
      agreedPerSecond: this.agreedRates[new URL(origin).hostname] ?? null,
    }));
  }

  /** After `send`, the caller must call `written` if it writes the request, and `ended` in any case. */
  decide(proposal: Proposal): Decision {
    const { origin } = proposal.url;
    const account = this.account(origin);
    const reason = this.haltedBecause ?? this.refusal(account, proposal);
    if (reason !== null) return { kind: 'refuse', reason };
    const question = this.questionFor(account, proposal);
    if (question) return { kind: 'ask', question };

    const decision = this.withPace(origin, (pace, now): Decision | undefined => {
      const perSecond = perSecondOf(account);
      if (perSecond) pace.learn(perSecond);
      const ms = pace.waitMs(now);
      if (ms > LONGEST_WAIT_MS) {
        const wish = `${origin} asked for no requests in the next ${formatDuration(ms / 1000)}.`;
        if (pace.backoffUntil - now > LONGEST_WAIT_MS) this.haltedBecause = wish;
        return { kind: 'refuse', reason: wish };
      }
      if (ms > 0) return { kind: 'wait', ms };
      const turn = { origin, id: newUid() };
      pace.begin(turn.id, now);
      account.sent++;
      return { kind: 'send', turn };
    });
    return decision ?? { kind: 'refuse', reason: this.haltedBecause ?? '' };
  }

  written({ origin, id }: Turn): void {
    this.withPace(origin, (pace, now) => pace.written(id, now));
  }

  answered(request: RequestKey, status: number, retryAfter?: string): void {
    const { origin } = request.url;
    const account = this.account(origin);
    if (isOverload(status)) {
      const wall = this.clock.wall();
      this.withPace(origin, (pace, now) => pace.backOff(now, wall, retryAfterMs(retryAfter, wall)));
      if (++account.errorsInARow >= ERRORS_THAT_HALT)
        this.haltedBecause ??= `${origin} answered ${ERRORS_THAT_HALT} requests in a row with 429 or 5xx, the last with ${status}.`;
      return;
    }
    if (isRejection(status)) this.rejected.set(keyOf(request), status);
    // A confirmed action may have been a login, after which a page that needed one is worth asking for again.
    else if (changesState(request.method))
      for (const [key, earlier] of this.rejected) if (NEEDS_LOGIN.has(earlier)) this.rejected.delete(key);
    account.errorsInARow = 0;
    this.withPace(origin, (pace) => pace.recovered());
  }

  ended({ origin, id }: Turn): void {
    this.withPace(origin, (pace) => pace.end(id));
  }

  budgets(): OriginBudget[] {
    return [...this.accounts].map(([origin, account]) => ({
      origin,
      sent: account.sent,
      limit: Math.min(account.consented, account.policy?.agents.maxRequests ?? Infinity),
      perSecond: perSecondOf(account) ?? CEILING_PER_SECOND,
      backoffSeconds: Math.max(0, Math.ceil((account.backoffUntil - this.clock.now()) / 1000)),
      authEndpoint: account.policy?.agents.authEndpoint ?? null,
      feedback: account.policy?.agents.feedback ?? null,
    }));
  }

  private refusal({ policy, sent }: Account, proposal: Proposal): string | null {
    const { method, url } = proposal;
    if (proposal.isOptedOut) return `${url.hostname} is on the opt-out list.`;
    if (proposal.isPolicyFile) return null;
    if (!policy) return "The publisher's policy files have not been read.";
    // Whatever its context, so that a refused cross-site request is not tried again as a frame, a pop-up or a navigation.
    const rejected = this.rejected.get(keyOf(proposal));
    if (rejected) return `It was answered with ${rejected}, and is never tried again.`;
    const target = url.pathname + url.search;
    const { paths, disallowedActions, maxRequests } = policy.agents;
    const disallowed =
      disallowedBy('robots.txt', policy.robots, target) ?? disallowedBy('agents.txt', paths, target);
    if (disallowed) return disallowed;
    const isDisallowedAction =
      changesState(method) &&
      disallowedActions.some((pattern) => matchesPattern(pattern, canonicalPath(target, 'path')));
    if (isDisallowedAction) return 'agents.txt disallows this action.';
    return maxRequests !== null && sent >= maxRequests
      ? `agents.txt allows ${maxRequests} requests in a session.`
      : null;
  }

  private questionFor(
    { sent, consented }: Account,
    { method, url, isConfirmed, expected }: Proposal,
  ): Question | null {
    const offered = Math.max(expected, sent + CONSENT_AFTER / 3);
    if (sent >= consented) return { kind: 'budget', origin: url.origin, sent, expected: offered };
    if (!changesState(method) || isConfirmed) return null;
    return this.scopes.has('act')
      ? { kind: 'action', method, url: url.href, body: '' }
      : { kind: 'scope', scope: 'act', method, url: url.href };
  }

  /** Without the shared pace no request is safe to send, so a failure halts the visit. */
  private withPace<Result>(
    origin: string,
    use: (pace: OriginPace, now: number) => Result,
  ): Result | undefined {
    let result: Result | undefined;
    try {
      this.paces.update(origin, (state) => {
        const now = this.clock.now();
        const pace = OriginPace.at(now, this.clock.wall(), state);
        result = use(pace, now);
        this.account(origin).backoffUntil = pace.backoffUntil;
        return JSON.stringify(pace);
      });
      return result;
    } catch (error) {
      this.haltedBecause ??= `The request rate cannot be shared with other visits: ${messageOf(error)}`;
      return undefined;
    }
  }
}

function disallowedBy(file: string, rules: RobotsRules, target: string): string | null {
  const { allowed, rule } = decideRobots(rules, target);
  return allowed ? null : `${file} disallows it, in line ${rule?.line}: ${rule?.text}`;
}
