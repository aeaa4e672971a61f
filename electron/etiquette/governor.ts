import { getOrInsert } from '../../shared/basics/collections';
import { formatDuration } from '../../shared/basics/format';
import type { OriginBudget, Question } from '../../shared/visits/visits';
import type { Clock } from '../base/clock';
import { decideRobots } from '../census/robots';
import { canonicalPath, matchesPattern } from '../census/robots-pattern';
import { CEILING_PER_SECOND, OriginPace, retryAfterMs } from './origin-pace';
import { CONSENT_AFTER, type Account, type VisitLedger } from './visit-ledger';

const ERRORS_THAT_HALT = 3;
/** A visit does not sit out a longer backoff. It halts, and says when to come back. */
const LONGEST_WAIT_MS = 300_000;
const SAFE_METHODS = new Set(['GET', 'HEAD', 'OPTIONS']);

export interface Proposal {
  method: string;
  url: URL;
  isPolicyFile: boolean;
  isOptedOut: boolean;
  isConfirmed: boolean;
  bodySummary: string;
  /** How many requests the visit expects to send to this origin in all. */
  expected: number;
}

export type Decision =
  | { kind: 'send' }
  | { kind: 'wait'; ms: number }
  | { kind: 'ask'; question: Question }
  | { kind: 'refuse'; reason: string };

const keyOf = ({ method, url }: Pick<Proposal, 'method' | 'url'>): string => `${method} ${url.href}`;

function perSecondOf({ agreedPerSecond, policy }: Account): number {
  return Math.min(CEILING_PER_SECOND, agreedPerSecond ?? policy?.agents.maxPerSecond ?? CEILING_PER_SECOND);
}

/** Decides every request of every visit. It touches no socket, file or timer: the clock is handed to it. */
export class Governor {
  private readonly paces = new Map<string, OriginPace>();

  constructor(private readonly clock: Pick<Clock, 'now' | 'wall'>) {}

  /** After `send`, the caller must call `written` and then `ended`, whatever becomes of the request. */
  decide(ledger: VisitLedger, proposal: Proposal): Decision {
    const { origin } = proposal.url;
    const account = ledger.account(origin);
    const pace = this.paceOf(origin);
    const backoffMs = pace.backoffUntil - this.clock.now();
    if (backoffMs > LONGEST_WAIT_MS)
      ledger.haltedBecause ??= `${origin} asked for no requests in the next ${formatDuration(backoffMs / 1000)}.`;
    const reason = ledger.haltedBecause ?? refusal(ledger, account, proposal);
    if (reason !== null) return { kind: 'refuse', reason };
    const question = questionFor(ledger, account, proposal);
    if (question) return { kind: 'ask', question };
    const ms = pace.waitMs(this.clock.now(), perSecondOf(account));
    if (ms > 0) return { kind: 'wait', ms };
    pace.begin();
    account.sent++;
    return { kind: 'send' };
  }

  written(origin: string): void {
    this.paceOf(origin).written(this.clock.now());
  }

  answered(
    ledger: VisitLedger,
    request: Pick<Proposal, 'method' | 'url'>,
    status: number,
    retryAfter?: string,
  ): void {
    const { origin } = request.url;
    const account = ledger.account(origin);
    if (status === 429 || status >= 500) {
      this.paceOf(origin).backOff(this.clock.now(), retryAfterMs(retryAfter, this.clock.wall()));
      if (++account.errorsInARow >= ERRORS_THAT_HALT)
        ledger.haltedBecause ??= `${origin} answered ${ERRORS_THAT_HALT} requests in a row with 429 or 5xx, the last with ${status}.`;
      return;
    }
    if (status >= 400) ledger.rejected.set(keyOf(request), status);
    account.errorsInARow = 0;
    this.paceOf(origin).recovered();
  }

  ended(origin: string): void {
    this.paceOf(origin).end();
  }

  budgets(ledger: VisitLedger): OriginBudget[] {
    return [...ledger.accounts].map(([origin, account]) => ({
      origin,
      sent: account.sent,
      limit: Math.min(account.consented, account.policy?.agents.maxRequests ?? Infinity),
      perSecond: perSecondOf(account),
      backoffSeconds: Math.max(0, Math.ceil((this.paceOf(origin).backoffUntil - this.clock.now()) / 1000)),
      authEndpoint: account.policy?.agents.authEndpoint ?? null,
      feedback: account.policy?.agents.feedback ?? null,
    }));
  }

  private paceOf(origin: string): OriginPace {
    return getOrInsert(this.paces, origin, () => new OriginPace());
  }
}

function refusal(ledger: VisitLedger, { policy, sent }: Account, proposal: Proposal): string | null {
  const { method, url } = proposal;
  if (proposal.isOptedOut) return `${url.hostname} is on the opt-out list.`;
  if (proposal.isPolicyFile) return null;
  if (!policy) return "The publisher's policy files have not been read.";
  // By URL alone, so that a refused cross-site request is not tried again as a frame, a pop-up or a navigation.
  const rejected = ledger.rejected.get(keyOf(proposal));
  if (rejected) return `It was answered with ${rejected}, and is never tried again.`;
  const target = url.pathname + url.search;
  const robots = decideRobots(policy.robots, target);
  if (!robots.allowed) return `robots.txt disallows it, in line ${robots.rule?.line}: ${robots.rule?.text}`;
  const { disallowedActions, maxRequests } = policy.agents;
  const isDisallowedAction =
    !SAFE_METHODS.has(method) &&
    disallowedActions.some((pattern) => matchesPattern(pattern, canonicalPath(target, 'path')));
  if (isDisallowedAction) return 'agents.txt disallows this action.';
  return maxRequests !== null && sent >= maxRequests
    ? `agents.txt allows ${maxRequests} requests in a session.`
    : null;
}

function questionFor(
  ledger: VisitLedger,
  { sent, consented }: Account,
  { method, url, isConfirmed, bodySummary, expected }: Proposal,
): Question | null {
  if (sent >= consented)
    return {
      kind: 'budget',
      origin: url.origin,
      sent,
      expected: Math.max(expected, sent + CONSENT_AFTER / 3),
    };
  if (SAFE_METHODS.has(method) || isConfirmed) return null;
  return ledger.scopes.has('act')
    ? { kind: 'action', method, url: url.href, body: bodySummary }
    : { kind: 'scope', scope: 'act', method, url: url.href };
}
