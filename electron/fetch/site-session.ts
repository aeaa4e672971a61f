import type { CdnSigns } from '../../shared/census/cdns';
import type { Failure } from '../../shared/probes/trace';
import type { Decision } from '../health/monitor';
import { stoppedScopeOf } from '../health/surge';
import { SENDING } from '../health/tuning';
import { familyOf, isNullAddress } from '../net/address-guard';
import { dnsError, findRoute, type Route } from '../net/dns/find-route';
import { signsIn, type HttpResponse } from '../net/http/http-exchange';
import type { Fetching } from './fetching';
import type { Line } from './line';
import type { NoResult, Owner, Sending, SiteRequest, TryEnd } from './site-sender';
import { INTERRUPTED, REFUSED, SiteSender } from './site-sender';
import { SurgeReporter } from './surge-reporter';

export type SiteReply =
  | { kind: 'response'; response: HttpResponse; signs: CdnSigns }
  | { kind: 'failure'; failure: Failure }
  | { kind: 'excluded'; address: string }
  | NoResult;

/** No request was written, so another try repeats nothing. */
type Step = SiteReply | 'again';

/**
 * The requests of one domain, one after another. It has each failure decided, and tries again where that is
 * allowed. No request is written twice unless it provably never arrived.
 */
export class SiteSession {
  /** Set if the domain was sent nothing, and must wait for this line. */
  deferredTo: Line | null = null;
  /** Whether a failure of its own was found to be local. */
  hasMetFault = false;
  /** Whether it waits for a surge of everything to end. */
  isHeldUp = false;
  readonly reporter: SurgeReporter;
  private isAwaitingDecision = false;
  private readonly routes = new Map<string, Route>();
  private readonly sender: SiteSender;

  constructor(
    private readonly parts: Fetching,
    private readonly owner?: Owner,
  ) {
    this.reporter = new SurgeReporter(parts, owner?.isRepeat ?? false, owner !== undefined);
    this.sender = new SiteSender(parts, this.reporter, owner);
  }

  get hasSent(): boolean {
    return this.sender.hasSent;
  }

  /** False while it only waits for a decision, or for a provider that has stopped. */
  get hasWork(): boolean {
    return !this.isAwaitingDecision && !this.sender.line?.isStopped;
  }

  async request(request: SiteRequest): Promise<SiteReply> {
    const stillWanted = (): boolean => request.stillWanted() && !this.dropIfExcluded(request.host);
    const lookUps = { tries: 0, queries: 0 };
    const sending: Sending = { ...request, stillWanted, lookUps, lost: [], connectMs: 0 };
    const isInSurge = this.reporter.refusals.some(({ failure }) => failure.cause ?? stoppedScopeOf(failure));
    let step: Step = isInSurge && (await this.wasRefused()) ? REFUSED : 'again';
    for (let tries = 0; step === 'again' && tries < SENDING.mostTries && !this.sender.isCalledOff; tries++) {
      if (!this.parts.health.everything.admits(this.reporter) && !(await this.waitOutSurge())) break;
      const route: Route | Step = this.routes.get(request.host) ?? (await this.lookUp(sending));
      if (route === 'again' || 'kind' in route) step = route;
      else step = await this.conclude(sending, route, await this.sender.tryOnce(sending, route));
    }
    const reply = step === 'again' ? INTERRUPTED : step;
    request.recorder?.ended(reply.kind === 'failure' ? reply.failure : null);
    return reply;
  }

  /** Whether an answer that it got was part of a surge, and so not the site's own. */
  async wasRefused(): Promise<boolean> {
    for (const { decision } of this.reporter.refusals) {
      this.sender.disconnect();
      if ((await this.awaited(decision)) !== 'site') return true;
    }
    return false;
  }

  /** For a pause. Makes sure that nothing will be sent, if it is not too late for that, and else waits for no fault to end. */
  callOff(): boolean {
    this.reporter.isPatient = false;
    return (this.sender.isCalledOff = !this.hasSent);
  }

  close(): void {
    this.sender.disconnect();
    this.reporter.end();
    this.parts.load.domainEnded(this.sender.requests);
  }

  /** A network can opt out while a domain is under way. The host is then looked up again, for another address. */
  private dropIfExcluded(host: string): boolean {
    if (!this.routes.get(host)?.addresses.some(this.parts.transport.excludes)) return false;
    this.routes.delete(host);
    this.sender.disconnect();
    return true;
  }

  private async lookUp(request: Sending): Promise<Route | Step> {
    const { clock, transport, health, limits } = this.parts;
    const { host, budget, recorder, lookUps } = request;
    const { log } = health;
    const onSlow = (): void => this.owner?.onProgress('slow-dns');
    const attempt = log.lookUps.start(clock.now(), { lostQueries: 0 });
    const limitMs = budget.remainingMs;
    recorder?.enter('dns', limitMs);
    const found = await findRoute(transport, host, { family: log.family, limitMs, onSlow }, recorder);
    log.endLookUp(attempt, clock.now(), found.kind === 'excluded' ? 'public' : found.kind, found.lost);
    if (attempt.result === 'public') this.reporter.passed('dns', null);
    if (found.kind === 'excluded') return found;
    if (found.kind === 'public') {
      budget.charge(found.ms, clock.now());
      log.knownName ??= host;
      limits.addresses.putWaitedForFirst(found.route.addresses);
      this.routes.set(host, found.route);
      return found.route;
    }
    recorder?.ended(null);
    const since = attempt.startedAt;
    this.owner?.onProgress(found.kind === 'no-address' ? 'waiting' : 'slow-dns');
    const unanswered = found.kind === 'unanswered' ? found : null;
    const counted = { tries: lookUps.tries + 1, queries: lookUps.queries + (unanswered?.asked ?? 0) };
    const suspect = { stage: 'dns', attempt, since, isLocal: unanswered?.isCut, ...counted } as const;
    const decision = await this.awaited(
      found.kind === 'no-address'
        ? this.reporter.failed('no-address', null, attempt.endedAt)
        : this.reporter.failed(unanswered ? 'no-answer' : 'non-public', null, since, suspect),
    );
    // After a passing fault, the earlier lookups still count.
    if (decision === 'local' && lookUps.tries > 0 && !health.isDown && !unanswered?.isCut) return 'again';
    if (decision === 'try-again') request.lookUps = counted;
    if (decision !== 'site') return this.afterUnsent(decision, request, null);
    if (found.kind !== 'non-public') return { kind: 'failure', failure: found.failure };
    const message = `The name resolves only to non-public addresses (${found.addresses.join(', ')}).`;
    return this.failureAt(found.addresses, { outcome: 'network-error', detail: 'private-address', message });
  }

  private async conclude(request: Sending, route: Route, end: TryEnd): Promise<Step> {
    switch (end.kind) {
      case 'later':
        if (end.ms > 0) await this.parts.clock.sleep(end.ms);
        return 'again';
      case 'unwanted':
        return this.routes.has(request.host) ? end : 'again';
      case 'busy':
        this.deferredTo = end.line;
        return INTERRUPTED;
      case 'response': {
        const signs = signsIn(end.response);
        this.reporter.answered(end.response, signs, end.attempt);
        return { kind: 'response', response: end.response, signs };
      }
      case 'no-response': {
        const { failure, attempt, connection } = end;
        const since = this.leaveForDecision(request, failure, end.aliveAt);
        const suspect = { stage: 'request', attempt, since, isLocal: connection.isStranded() } as const;
        const decision = await this.awaited(
          this.reporter.failed('no-response', attempt.address, attempt.startedAt, suspect),
        );
        if (decision === 'site') return { kind: 'failure', failure };
        return decision === 'refused' ? REFUSED : INTERRUPTED;
      }
      case 'not-connected':
        return this.concludeConnection(request, route, end);
      default:
        return end;
    }
  }

  private async concludeConnection(
    request: Sending,
    route: Route,
    { failure, attempt, addresses }: TryEnd & { kind: 'not-connected' },
  ): Promise<Step> {
    const { address, startedAt, result } = attempt;
    // The family that this machine works in may have an address that the resolver failed to give.
    if (!route.isWhole && familyOf(address) !== this.parts.health.log.family)
      return this.afterUnsent('try-again', request, address);
    const since = this.leaveForDecision(request, failure, startedAt);
    const kind = result === 'certificate' || result === 'tls' ? 'bad-certificate' : 'lost-connection';
    const suspect = { stage: 'connect', attempt, since, tries: [...request.lost, attempt] } as const;
    const decision = await this.awaited(this.reporter.failed(kind, address, startedAt, suspect));
    if (decision === 'try-again') request.lost.push(attempt);
    return decision === 'site'
      ? this.failureAt(addresses, failure)
      : this.afterUnsent(decision, request, address);
  }

  private async awaited(decision: Promise<Decision>): Promise<Decision> {
    this.isAwaitingDecision = true;
    return decision.finally(() => (this.isAwaitingDecision = false));
  }

  /** Returns the earliest time at which a fault of ours could have caused the failure. */
  private leaveForDecision({ recorder, budget }: Sending, { outcome }: Failure, since: number): number {
    recorder?.ended(null);
    this.sender.leavePlaceIfUnused();
    return outcome === 'timeout' ? Math.min(since, budget.slowSince) : since;
  }

  /** A domain that has been sent nothing is put back, to be checked later. Any other can only try again. */
  private afterUnsent(decision: Decision, { host, budget }: SiteRequest, address: string | null): Step {
    if (decision === 'no-ipv4' || decision === 'no-ipv6') return { kind: 'unseen', cause: decision };
    // A login page may have given the address.
    this.routes.delete(host);
    budget.refund();
    if (decision === 'try-again' || this.hasSent) return 'again';
    if (decision === 'local') this.hasMetFault = true;
    else if (!this.owner) return 'again';
    else this.deferredTo = this.reporter.linesOf(address).find(({ scope }) => scope.surge) ?? null;
    return INTERRUPTED;
  }

  /** False if the domain can be put back instead, or the wait was cut short. */
  private async waitOutSurge(): Promise<boolean> {
    const { everything } = this.parts.health;
    this.sender.disconnect();
    this.isHeldUp = true;
    while (this.hasSent && this.reporter.isPatient && !everything.admits(this.reporter))
      await this.parts.clock.sleep(SENDING.pollMs);
    this.isHeldUp = false;
    return everything.admits(this.reporter);
  }

  /** An address that the resolver makes up is not the site's. One that has served a valid certificate is not made up. */
  private async failureAt(addresses: readonly string[], failure: Failure): Promise<SiteReply> {
    const { log, checks } = this.parts.health;
    const hasServed = (address: string): boolean =>
      log.handshakes
        .between(-Infinity)
        .some((each) => each.result === 'verified' && each.address === address);
    const areAll = (isGiven: (address: string) => boolean): boolean =>
      addresses.every((address) => isGiven(address) && !hasServed(address));
    if (areAll(isNullAddress)) return { kind: 'unseen', cause: 'filtered' };
    if (areAll((address) => log.forged.has(address))) {
      const message = `The resolver gave ${addresses.join(', ')}, as it does for names that do not exist.`;
      return { kind: 'failure', failure: dnsError(message) };
    }
    const filter = await checks.filterHabit();
    const isFiltered = areAll((address) => filter.addresses.includes(address));
    return isFiltered ? { kind: 'unseen', cause: 'filtered' } : { kind: 'failure', failure };
  }
}
