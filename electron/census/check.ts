import type { Cdn } from '../../shared/census/cdns';
import type { SiteCause } from '../../shared/crawls/conditions';
import {
  CARD_ACCEPT,
  CARD_PATH,
  LEGACY_CARD_PATH,
  MAX_CARD_BYTES,
  MAX_ROBOTS_BYTES,
  ROBOTS_ACCEPT,
  ROBOTS_PATH,
  type CardPath,
  type StepPath,
} from '../../shared/census/method';
import { visibilityOf } from '../../shared/census/visibility';
import { headerValues, type Header, type WithheldReason } from '../../shared/probes/trace';
import type { FetchingParts } from '../fetch/fetching';
import { StepBudget } from '../fetch/site-sender';
import type { SiteSession } from '../fetch/site-session';
import type { TraceRecorder } from '../net/trace-recorder';
import {
  classifyCardStep,
  isMoreInformative,
  robotsPolicy,
  type DomainResult,
  type StepEnd,
} from './classify';
import { isPublicName } from '../base/names';
import { decideRedirect, isRedirect, targetKey, urlOf, type Target } from './redirects';
import { NO_RULES, decideRobots, rulesStrongerThanAllow, type RobotsRules } from './robots';

/** Who is asking. */
export interface Bot {
  token: string;
  userAgent: string;
  /** The headers that identify one request, signed afresh on each call. */
  headersFor: (host: string) => Header[];
}

export interface CheckContext {
  bot: Bot;
  /** The opt-out entry that covers a host, if any. */
  optOutFor: (host: string) => string | null;
  session: Pick<SiteSession, 'request' | 'wasRefused'>;
  trace?: TraceRecorder;
}

/** What all the checks of one crawl or probe work with. */
export type Job = FetchingParts & Pick<CheckContext, 'bot' | 'optOutFor'>;

/** A check that our own side broke off, or could not make, says nothing about the site. */
export type CheckEnd = DomainResult | 'interrupted' | SiteCause;

type Halt = { kind: 'halt'; reason: 'opted-out' | 'network-opted-out' | 'interrupted' | SiteCause };

const STEPS: readonly StepPath[] = [ROBOTS_PATH, CARD_PATH, LEGACY_CARD_PATH];
const ROBOTS_REQUEST = { accept: ROBOTS_ACCEPT, maxBodyBytes: MAX_ROBOTS_BYTES };
const CARD_REQUEST = { accept: CARD_ACCEPT, maxBodyBytes: MAX_CARD_BYTES };

/** The method's three steps for one normalised name. A crawl and a probe both run this. */
export async function checkDomain(domain: string, context: CheckContext): Promise<CheckEnd> {
  const end = await new DomainCheck(domain, context).run();
  if (typeof end === 'string' || !(await context.session.wasRefused())) return end;
  context.trace?.note({ unseen: { cause: 'refused', host: domain } });
  return 'refused';
}

class DomainCheck {
  private readonly requested = new Set<string>();
  private legacyPathRequested = false;
  private leadsOffSite = false;
  private rules: RobotsRules = NO_RULES;
  private cdn: Cdn | undefined;
  private readonly challengedSteps = new Set<StepPath>();

  constructor(
    private readonly domain: string,
    private readonly context: CheckContext,
  ) {}

  async run(): Promise<CheckEnd> {
    if (!isPublicName(this.domain)) {
      this.withholdSteps(STEPS, 'invalid-domain');
      return { outcome: 'invalid-domain', detail: null };
    }
    if (this.isOptedOut(this.domain)) return this.halt('opted-out', STEPS);

    const robots = await this.followChain(ROBOTS_PATH);
    if (robots.kind === 'halt') return this.halt(robots.reason, STEPS.slice(1));
    const policy = robotsPolicy(robots, this.context.bot.token);
    if (policy.kind === 'stop') {
      this.withholdSteps(STEPS.slice(1), 'robots-failed');
      return this.decide(ROBOTS_PATH, policy.result);
    }
    this.rules = policy.rules;

    const first = await this.cardStep(CARD_PATH);
    if ('kind' in first) return this.halt(first.reason, [LEGACY_CARD_PATH]);
    if (first.card || this.legacyPathRequested) {
      this.withholdSteps([LEGACY_CARD_PATH], first.card ? 'card-found' : 'already-requested');
      return this.decide(CARD_PATH, first);
    }
    const second = await this.cardStep(LEGACY_CARD_PATH);
    if ('kind' in second) return this.halt(second.reason, []);
    if (!isMoreInformative(second, first)) {
      this.context.trace?.note({ passedOver: { outcome: second.outcome, detail: second.detail } });
      return this.decide(CARD_PATH, first);
    }
    this.context.trace?.note({ outranked: { outcome: first.outcome, detail: first.detail } });
    // The method lets an answer at the old path outrank a failure at the new one, where a card may be.
    return this.decide(LEGACY_CARD_PATH, second, visibilityOf(first) !== 'noCard');
  }

  private async cardStep(path: CardPath): Promise<DomainResult | Halt> {
    if (!this.robotsAllow(path)) {
      this.withholdSteps([path], 'robots-disallowed');
      return { outcome: 'robots-disallowed', detail: 'rules' };
    }
    if (this.requested.has(targetKey({ host: this.domain, path }))) {
      this.withholdSteps([path], 'already-requested');
      return { outcome: 'redirect-error', detail: 'already-requested' };
    }
    const end = await this.followChain(path);
    return end.kind === 'halt' ? end : classifyCardStep(end, path, this.domain);
  }

  private async followChain(step: StepPath): Promise<StepEnd | Halt> {
    const { bot, session, trace } = this.context;
    const { accept, maxBodyBytes } = step === ROBOTS_PATH ? ROBOTS_REQUEST : CARD_REQUEST;
    const budget = new StepBudget();
    let target: Target = { host: this.domain, path: step };

    for (let hopsFollowed = 0; ; hopsFollowed++) {
      const { host, path } = target;
      const key = targetKey(target);
      this.requested.add(key);
      this.legacyPathRequested ||= key.split('?')[0] === host + LEGACY_CARD_PATH;
      const recorder = trace?.request(step, urlOf(target));
      const reply = await session.request({
        host,
        path,
        maxBodyBytes,
        budget,
        recorder,
        headers: () => [['Accept', accept], ...bot.headersFor(host)],
        stillWanted: () => !this.isOptedOut(host),
      });
      if (reply.kind === 'failure') return reply;
      if (reply.kind === 'interrupted') return { kind: 'halt', reason: 'interrupted' };
      if (reply.kind === 'unseen') {
        trace?.note({ unseen: { cause: reply.cause, host } });
        return { kind: 'halt', reason: reply.cause };
      }
      if (reply.kind === 'excluded') {
        trace?.note({ optOut: this.context.optOutFor(reply.address) ?? reply.address });
        return { kind: 'halt', reason: 'network-opted-out' };
      }
      if (reply.kind === 'unwanted') {
        trace?.withheld(step, urlOf(target), 'opted-out', hopsFollowed > 0);
        return { kind: 'halt', reason: 'opted-out' };
      }

      const { response, signs } = reply;
      const { cdn, isChallenge } = signs;
      if (cdn && (isChallenge || !this.cdn)) this.cdn = cdn;
      if (isChallenge) this.challengedSteps.add(step);
      if (!isRedirect(response.status)) return { kind: 'response', url: urlOf(target), response };
      const redirect = decideRedirect(target, headerValues(response.headers, 'location'), {
        domain: this.domain,
        hopsFollowed,
        isOptedOut: (name) => this.isOptedOut(name),
        robotsAllow: (next) => step === ROBOTS_PATH || this.robotsAllow(next),
        wasRequested: (next) => this.requested.has(targetKey(next)),
      });
      if (redirect.kind === 'refuse') {
        this.leadsOffSite ||= step !== ROBOTS_PATH && redirect.fault === 'cross-host';
        trace?.withheld(step, redirect.url, redirect.fault, true);
        return { kind: 'redirect-refused', fault: redirect.fault };
      }
      target = redirect.target;
    }
  }

  private isOptedOut(host: string): boolean {
    const entry = this.context.optOutFor(host);
    if (entry !== null) this.context.trace?.note({ optOut: entry });
    return entry !== null;
  }

  private robotsAllow(path: string): boolean {
    const decision = decideRobots(this.rules, path);
    this.context.trace?.robotsDecided(
      decision.allowed ? decision : { ...decision, stronger: rulesStrongerThanAllow(this.rules, path) },
    );
    return decision.allowed;
  }

  private decide(step: StepPath, result: DomainResult, isNewPathUnseen = false): DomainResult {
    this.context.trace?.note({ decidedBy: step });
    // A challenge for robots.txt hides nothing if the card paths then answer.
    const isChallenged =
      ['noCard', 'couldNotSee'].includes(visibilityOf(result)) &&
      [...this.challengedSteps].some((each) => each === step || each !== ROBOTS_PATH);
    const isInconclusive = (isNewPathUnseen || isChallenged) && visibilityOf(result) === 'noCard';
    return {
      ...result,
      cdn: this.cdn,
      isChallenged,
      isInconclusive,
      leadsOffSite: this.leadsOffSite && !result.card,
    };
  }

  private halt(reason: Halt['reason'], stepsLeft: readonly StepPath[]): CheckEnd {
    const isOptOut = reason === 'opted-out' || reason === 'network-opted-out';
    this.withholdSteps(stepsLeft, isOptOut ? 'opted-out' : 'interrupted');
    return isOptOut ? { outcome: 'opted-out', detail: reason === 'opted-out' ? null : 'network' } : reason;
  }

  private withholdSteps(steps: readonly StepPath[], reason: WithheldReason): void {
    for (const path of steps)
      this.context.trace?.withheld(path, urlOf({ host: this.domain, path }), reason, false);
  }
}
