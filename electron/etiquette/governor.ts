import { messageOf } from '../../shared/basics/errors';
import { formatDuration } from '../../shared/basics/format';
import type { OriginBudget, Question } from '../../shared/visits/visits';
import type { Clock } from '../base/clock';
import { newUid } from '../base/hashes';
import { decideRobots, type RobotsRules } from '../census/robots';
import { canonicalPath, matchesPattern } from '../census/robots-pattern';
import type { PaceStore } from '../store/pace-store';
import { retryAfterMs } from '../net/http/retry-after';
import { CEILING_PER_SECOND, OriginPace } from './origin-pace';
import { isOverload, isRejection } from './upstream';
import { CONSENT_AFTER, type Account, type VisitTally } from './visit-tally';

const ERRORS_THAT_HALT = 3;
/** A visit does not sit out a longer wait. It says when to come back. */
const LONGEST_WAIT_MS = 300_000;
const NEEDS_LOGIN = new Set([401, 403]);
const SAFE_METHODS = new Set(['GET', 'HEAD', 'OPTIONS']);

export const changesState = (method: string): boolean => !SAFE_METHODS.has(method);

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
  constructor(
    private readonly paces: Pick<PaceStore, 'update' | 'forget'>,
    private readonly clock: Pick<Clock, 'now' | 'wall'>,
  ) {
    paces.forget((state) => OriginPace.at(clock.now(), clock.wall(), state).isIdle);
  }

  /** After `send`, the caller must call `written` if it writes the request, and `ended` in any case. */
  decide(tally: VisitTally, proposal: Proposal): Decision {
    const { origin } = proposal.url;
    const account = tally.account(origin);
    const reason = tally.haltedBecause ?? refusal(tally, account, proposal);
    if (reason !== null) return { kind: 'refuse', reason };
    const question = questionFor(tally, account, proposal);
    if (question) return { kind: 'ask', question };

    const decision = this.withPace(tally, origin, (pace, now): Decision | undefined => {
      const perSecond = perSecondOf(account);
      if (perSecond) pace.learn(perSecond);
      const ms = pace.waitMs(now, perSecond);
      if (ms > LONGEST_WAIT_MS) {
        const wish = `${origin} asked for no requests in the next ${formatDuration(ms / 1000)}.`;
        if (pace.backoffUntil - now > LONGEST_WAIT_MS) tally.haltedBecause = wish;
        return { kind: 'refuse', reason: wish };
      }
      if (ms > 0) return { kind: 'wait', ms };
      const turn = { origin, id: newUid() };
      pace.begin(turn.id, now);
      account.sent++;
      return { kind: 'send', turn };
    });
    return decision ?? { kind: 'refuse', reason: tally.haltedBecause ?? '' };
  }

  written(tally: VisitTally, { origin, id }: Turn): void {
    this.withPace(tally, origin, (pace, now) => pace.written(id, now));
  }

  answered(tally: VisitTally, request: RequestKey, status: number, retryAfter?: string): void {
    const { origin } = request.url;
    const account = tally.account(origin);
    if (isOverload(status)) {
      const wall = this.clock.wall();
      this.withPace(tally, origin, (pace, now) => pace.backOff(now, wall, retryAfterMs(retryAfter, wall)));
      if (++account.errorsInARow >= ERRORS_THAT_HALT)
        tally.haltedBecause ??= `${origin} answered ${ERRORS_THAT_HALT} requests in a row with 429 or 5xx, the last with ${status}.`;
      return;
    }
    if (isRejection(status)) tally.rejected.set(keyOf(request), status);
    // A confirmed action may have been a login, after which a page that needed one is worth asking for again.
    else if (changesState(request.method))
      for (const [key, earlier] of tally.rejected) if (NEEDS_LOGIN.has(earlier)) tally.rejected.delete(key);
    account.errorsInARow = 0;
    this.withPace(tally, origin, (pace) => pace.recovered());
  }

  ended(tally: VisitTally, { origin, id }: Turn): void {
    this.withPace(tally, origin, (pace) => pace.end(id));
  }

  budgets(tally: VisitTally): OriginBudget[] {
    return [...tally.accounts].map(([origin, account]) => ({
      origin,
      sent: account.sent,
      limit: Math.min(account.consented, account.policy?.agents.maxRequests ?? Infinity),
      perSecond: perSecondOf(account) ?? CEILING_PER_SECOND,
      backoffSeconds: Math.max(0, Math.ceil((account.backoffUntil - this.clock.now()) / 1000)),
      authEndpoint: account.policy?.agents.authEndpoint ?? null,
      feedback: account.policy?.agents.feedback ?? null,
    }));
  }

  /** Without the shared pace no request is safe to send, so a failure halts the visit. */
  private withPace<Result>(
    tally: VisitTally,
    origin: string,
    use: (pace: OriginPace, now: number) => Result,
  ): Result | undefined {
    let result: Result | undefined;
    try {
      this.paces.update(origin, (state) => {
        const now = this.clock.now();
        const pace = OriginPace.at(now, this.clock.wall(), state);
        result = use(pace, now);
        tally.account(origin).backoffUntil = pace.backoffUntil;
        return JSON.stringify(pace);
      });
      return result;
    } catch (error) {
      tally.haltedBecause ??= `The request rate cannot be shared with other visits: ${messageOf(error)}`;
      return undefined;
    }
  }
}

function disallowedBy(file: string, rules: RobotsRules, target: string): string | null {
  const { allowed, rule } = decideRobots(rules, target);
  return allowed ? null : `${file} disallows it, in line ${rule?.line}: ${rule?.text}`;
}

function refusal(tally: VisitTally, { policy, sent }: Account, proposal: Proposal): string | null {
  const { method, url } = proposal;
  if (proposal.isOptedOut) return `${url.hostname} is on the opt-out list.`;
  if (proposal.isPolicyFile) return null;
  if (!policy) return "The publisher's policy files have not been read.";
  // Whatever its context, so that a refused cross-site request is not tried again as a frame, a pop-up or a navigation.
  const rejected = tally.rejected.get(keyOf(proposal));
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

function questionFor(
  tally: VisitTally,
  { sent, consented }: Account,
  { method, url, isConfirmed, expected }: Proposal,
): Question | null {
  if (sent >= consented)
    return {
      kind: 'budget',
      origin: url.origin,
      sent,
      expected: Math.max(expected, sent + CONSENT_AFTER / 3),
    };
  if (!changesState(method) || isConfirmed) return null;
  return tally.scopes.has('act')
    ? { kind: 'action', method, url: url.href, body: '' }
    : { kind: 'scope', scope: 'act', method, url: url.href };
}
