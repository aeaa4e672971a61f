import { formatDuration } from '../../shared/format';
import type { OriginBudget, Question, Scope } from '../../shared/visits';
import { decideRobots, type RobotsRules } from '../census/robots';
import { canonicalPath, matchesPattern } from '../census/robots-pattern';
import type { AgentsPolicy } from './agents-txt';
import { CEILING_PER_SECOND, OriginPace, retryAfterMs } from './origin-pace';

export const CONSENT_AFTER = 150;
const ERRORS_THAT_HALT = 3;
/** A task does not sit out a longer backoff. It halts, and says when to come back. */
const LONGEST_WAIT_MS = 300_000;
const SAFE_METHODS = new Set(['GET', 'HEAD', 'OPTIONS']);

export interface Clock {
  /** Monotonic. */
  now: () => number;
  wall: () => number;
}

export interface PublisherPolicy {
  robots: RobotsRules;
  agents: AgentsPolicy;
}

/** One task's dealings with one origin. */
export interface Account {
  sent: number;
  consented: number;
  errorsInARow: number;
  /** Null while the policy files are being read. */
  policy: PublisherPolicy | null;
  agreedPerSecond: number | null;
}

export class TaskLedger {
  haltedBecause: string | null = null;
  readonly accounts = new Map<string, Account>();
  /** Requests that were answered with a 4xx, with its status. */
  readonly rejected = new Map<string, number>();

  constructor(readonly scopes: Set<Scope>) {}

  account(origin: string): Account {
    const account = this.accounts.get(origin) ?? {
      sent: 0,
      consented: CONSENT_AFTER,
      errorsInARow: 0,
      policy: null,
      agreedPerSecond: null,
    };
    this.accounts.set(origin, account);
    return account;
  }
}

export interface Proposal {
  method: string;
  url: URL;
  isPolicyFile: boolean;
  isOptedOut: boolean;
  isConfirmed: boolean;
  bodySummary: string;
  /** How many requests the task expects to send to this origin in all. */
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

/** Decides every request of every task. It touches no socket, file or timer: the clock is handed to it. */
export class Governor {
  private readonly paces = new Map<string, OriginPace>();

  constructor(private readonly clock: Clock) {}

  /** After `send`, the caller must call `written` and then `ended`, whatever becomes of the request. */
  decide(task: TaskLedger, proposal: Proposal): Decision {
    const { origin } = proposal.url;
    const account = task.account(origin);
    const pace = this.paceOf(origin);
    const backoffMs = pace.backoffUntil - this.clock.now();
    if (backoffMs > LONGEST_WAIT_MS)
      task.haltedBecause ??= `${origin} asked for no requests in the next ${formatDuration(backoffMs / 1000)}.`;
    const reason = task.haltedBecause ?? refusal(task, account, proposal);
    if (reason !== null) return { kind: 'refuse', reason };
    const question = questionFor(task, account, proposal);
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
    task: TaskLedger,
    request: Pick<Proposal, 'method' | 'url'>,
    status: number,
    retryAfter?: string,
  ): void {
    const { origin } = request.url;
    const account = task.account(origin);
    if (status === 429 || status >= 500) {
      this.paceOf(origin).backOff(this.clock.now(), retryAfterMs(retryAfter, this.clock.wall()));
      if (++account.errorsInARow >= ERRORS_THAT_HALT)
        task.haltedBecause ??= `${origin} answered ${ERRORS_THAT_HALT} requests in a row with 429 or 5xx, the last with ${status}.`;
      return;
    }
    if (status >= 400) task.rejected.set(keyOf(request), status);
    account.errorsInARow = 0;
    this.paceOf(origin).recovered();
  }

  ended(origin: string): void {
    this.paceOf(origin).end();
  }

  budgets(task: TaskLedger): OriginBudget[] {
    return [...task.accounts].map(([origin, account]) => ({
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
    const pace = this.paces.get(origin) ?? new OriginPace();
    this.paces.set(origin, pace);
    return pace;
  }
}

function refusal(task: TaskLedger, { policy, sent }: Account, proposal: Proposal): string | null {
  const { method, url } = proposal;
  if (proposal.isOptedOut) return `${url.hostname} is on the opt-out list.`;
  if (proposal.isPolicyFile) return null;
  if (!policy) return "The publisher's policy files have not been read.";
  // By URL alone, so that a refused cross-site request is not tried again as a frame, a pop-up or a navigation.
  const rejected = task.rejected.get(keyOf(proposal));
  if (rejected) return `It was answered with ${rejected}, and is never tried again.`;
  const target = url.pathname + url.search;
  const robots = decideRobots(policy.robots, target);
  if (!robots.allowed) return `robots.txt bars it, in line ${robots.rule?.line}: ${robots.rule?.text}`;
  const { barredActions, maxRequests } = policy.agents;
  const isBarredAction =
    !SAFE_METHODS.has(method) &&
    barredActions.some((pattern) => matchesPattern(pattern, canonicalPath(target, 'path')));
  if (isBarredAction) return 'agents.txt bars this action.';
  return maxRequests !== null && sent >= maxRequests
    ? `agents.txt allows ${maxRequests} requests in a session.`
    : null;
}

function questionFor(
  task: TaskLedger,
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
  return task.scopes.has('act')
    ? { kind: 'action', method, url: url.href, body: bodySummary }
    : { kind: 'scope', scope: 'act', method, url: url.href };
}
