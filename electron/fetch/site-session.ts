import type { UnseenCause } from '../../shared/crawls/conditions';
import type { Failure } from '../../shared/probes/trace';
import type { Clock } from '../base/clock';
import type { Refusal } from '../health/address-limit';
import type { Decision } from '../health/monitor';
import type { Handshake, Request } from '../health/observations';
import { familyOf, isNullAddress } from '../net/address-guard';
import { dnsError } from '../net/dns/look-up';
import type { HttpResponse } from '../net/http/http-exchange';
import { refusalInFailure, refusalInResponse, type RefusalKind } from './refusals';
import { findRoute, type Route } from './site-addresses';
import {
  IMPATIENT_WAIT_MS,
  SiteSender,
  type Owner,
  type SenderParts,
  type Sending,
  type SiteRequest,
  type TryEnd,
} from './site-sender';

export type SiteReply =
  | { kind: 'response'; response: HttpResponse }
  | { kind: 'failure'; failure: Failure }
  | { kind: 'unwanted' }
  | { kind: 'excluded'; address: string }
  | { kind: 'unseen'; cause: UnseenCause }
  /** Nothing was learnt about the site. */
  | { kind: 'interrupted' };

/** No request was written, so another try repeats nothing. */
type Step = SiteReply | 'again';

const INTERRUPTED: SiteReply = { kind: 'interrupted' };
const MOST_TRIES = 24;
const POLL_MS = 250;
/** During an outage, a domain that is under way tries to connect this often. */
const OUTAGE_RETRY_MS = 30_000;

/**
 * The requests of one domain, one after another. It has each failure attributed, and tries again where that is
 * allowed. No request is written twice unless it provably never arrived.
 */
export class SiteSession {
  /** Set if the domain was sent nothing, and must wait for this address. `wasRefused` says that it was tried. */
  deferredTo: { address: string; wasRefused: boolean } | null = null;
  private readonly routes = new Map<string, Route>();
  private readonly sender: SiteSender;
  private readonly clock: Clock;
  private wasRefused: boolean;

  constructor(
    private readonly parts: SenderParts,
    private readonly owner?: Owner,
  ) {
    this.sender = new SiteSender(parts, owner);
    this.clock = parts.transport.awake.real;
    this.wasRefused = owner?.isRepeat ?? false;
  }

  get hasSent(): boolean {
    return this.sender.hasSent;
  }

  async request(request: SiteRequest): Promise<SiteReply> {
    const stillWanted = (): boolean => request.stillWanted() && !this.dropIfExcluded(request.host);
    const sending: Sending = { ...request, stillWanted, lost: [], hasLetClosePass: false, connectMs: 0 };
    const lookUps = { tries: 0, queries: 0 };
    let step: Step = 'again';
    for (let tries = 0; step === 'again' && tries < MOST_TRIES && !this.sender.isCalledOff; tries++) {
      if (this.hasSent && this.parts.health.isDown && !(await this.waitOutOutage())) break;
      const route: Route | Step = this.routes.get(request.host) ?? (await this.lookUp(request, lookUps));
      if (route === 'again' || 'kind' in route) step = route;
      else step = await this.conclude(sending, route, await this.sender.tryOnce(sending, route));
    }
    const reply = step === 'again' ? INTERRUPTED : step;
    request.recorder?.ended(reply.kind === 'failure' ? reply.failure : null);
    return reply;
  }

  /** For a pause. Makes sure that nothing will be sent, if it is not too late for that, and else waits for no fault to end. */
  callOff(): boolean {
    this.sender.isPatient = false;
    return (this.sender.isCalledOff = !this.hasSent);
  }

  close(): void {
    this.sender.connections.close();
  }

  /** A network can opt out while a domain is under way. The host is then looked up again, for another address. */
  private dropIfExcluded(host: string): boolean {
    if (!this.routes.get(host)?.addresses.some(this.parts.transport.excludes)) return false;
    this.routes.delete(host);
    this.close();
    return true;
  }

  private async lookUp(
    request: SiteRequest,
    count: { tries: number; queries: number },
  ): Promise<Route | Step> {
    const { transport, health } = this.parts;
    const found = await findRoute(transport, health.log, request, () => this.owner?.onProgress('slow-dns'));
    if (found.kind === 'no-address') return { kind: 'failure', failure: found.failure };
    if (found.kind === 'excluded') return found;
    if (found.kind === 'route') {
      this.routes.set(request.host, found.route);
      return found.route;
    }
    request.recorder?.ended(null);
    this.owner?.onProgress('slow-dns');
    const { attempt } = found;
    const counted = {
      tries: count.tries + 1,
      queries: count.queries + (found.kind === 'unanswered' ? found.queries : 0),
    };
    const decision = await health.decide({ stage: 'dns', attempt, since: attempt.startedAt, ...counted });
    // After a passing fault, the earlier lookups still count.
    if (decision.kind === 'local' && count.tries > 0 && !health.outage) return 'again';
    if (decision.kind === 'try-again') Object.assign(count, counted);
    if (decision.kind !== 'site') return this.afterUnsent(decision, request);
    if (found.kind === 'unanswered') return { kind: 'failure', failure: found.failure };
    if (found.addresses.every(isNullAddress)) return { kind: 'unseen', cause: 'filtered' };
    const message = `The name resolves only to non-public addresses (${found.addresses.join(', ')}).`;
    return this.unlessForged(found.addresses, {
      outcome: 'network-error',
      detail: 'private-address',
      message,
    });
  }

  private async conclude(request: Sending, route: Route, end: TryEnd): Promise<Step> {
    const { health, limits } = this.parts;
    switch (end.kind) {
      case 'later':
        if (end.ms > 0) await this.clock.sleep(end.ms);
        return 'again';
      case 'unwanted':
        return this.routes.has(request.host) ? end : 'again';
      case 'busy':
        this.deferredTo = { address: end.address, wasRefused: false };
        return INTERRUPTED;
      case 'response': {
        const refusal = refusalInResponse(end.response, this.clock.wall());
        if (!refusal) limits.addresses.limitOf(end.attempt.address)?.served(end.attempt.startedAt);
        return !refusal || (await this.isOwnRefusal(end.attempt, refusal)) ? end : INTERRUPTED;
      }
      case 'no-response': {
        const { failure, attempt } = end;
        const since = this.leaveForVerdict(request, failure, end.aliveAt);
        const decision = await health.decide({ stage: 'request', attempt, since, aliveAt: end.aliveAt });
        if (decision.kind !== 'site' || end.connection.isStranded()) return INTERRUPTED;
        const refusal = refusalInFailure(failure, attempt.result === 'invalid');
        return !refusal || (await this.isOwnRefusal(attempt, refusal))
          ? { kind: 'failure', failure }
          : INTERRUPTED;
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
    const { health } = this.parts;
    // The family that this machine works in may have an address that the resolver failed to give.
    if (!route.isWhole && familyOf(attempt.address) !== health.log.family)
      return this.afterUnsent({ kind: 'try-again' }, request);
    const since = this.leaveForVerdict(request, failure, attempt.startedAt);
    const decision = await health.decide({
      stage: 'connect',
      attempt,
      since,
      tries: [...request.lost, attempt],
    });
    if (decision.kind === 'try-again') request.lost.push(attempt);
    if (decision.kind !== 'site') return this.afterUnsent(decision, request);
    const refusal = refusalInFailure(failure, attempt.result === 'certificate' || attempt.result === 'tls');
    if (!refusal || (await this.isOwnRefusal(attempt, refusal))) return this.unlessForged(addresses, failure);
    if (!this.hasSent) this.deferredTo = { address: attempt.address, wasRefused: true };
    return this.afterUnsent({ kind: 'local' }, request);
  }

  /** Returns the earliest time at which a fault of ours could have caused the failure. */
  private leaveForVerdict({ recorder, budget }: Sending, { outcome }: Failure, since: number): number {
    recorder?.ended(null);
    this.sender.connections.leavePlaceIfUnused();
    return outcome === 'timeout' ? Math.min(since, budget.slowSince) : since;
  }

  /** A domain that has been sent nothing goes back in line after a local fault. Any other can only try again. */
  private afterUnsent(decision: Exclude<Decision, { kind: 'site' }>, { host, budget }: SiteRequest): Step {
    if (decision.kind === 'unreachable') return { kind: 'unseen', cause: decision.cause };
    // A login page may have given the address.
    this.routes.delete(host);
    budget.refund();
    return decision.kind === 'local' && !this.hasSent ? INTERRUPTED : 'again';
  }

  /** False if the wait was cut short. */
  private async waitOutOutage(): Promise<boolean> {
    const retryAt = this.clock.now() + OUTAGE_RETRY_MS;
    this.close();
    while (this.parts.health.isDown && this.clock.now() < retryAt) {
      if (!this.sender.isPatient) return false;
      await this.clock.sleep(POLL_MS);
    }
    return true;
  }

  /** Whether a refusal is the site's own, and not its address's answer to our pace. */
  private async isOwnRefusal(
    { address, startedAt }: Handshake | Request,
    kind: RefusalKind,
  ): Promise<boolean> {
    const { addresses } = this.parts.limits;
    const limit = addresses.limitOf(address);
    if (!limit) return true;
    const refusal: Refusal = { ...kind, at: this.clock.now(), sentAt: startedAt, isRepeat: this.wasRefused };
    this.wasRefused = true;
    addresses.report(address, refusal);
    for (
      let impatientMs = 0;
      !refusal.verdict && !this.sender.isCalledOff && impatientMs < IMPATIENT_WAIT_MS;
    ) {
      this.close();
      await this.clock.sleep(POLL_MS);
      if (!this.sender.isPatient) impatientMs += POLL_MS;
    }
    return refusal.verdict === 'site';
  }

  /** A search page has no certificate for other people's names, so an address that has shown one is none. */
  private unlessForged(addresses: readonly string[], failure: Failure): SiteReply {
    const { forged, handshakes } = this.parts.health.log;
    const isForged = (address: string): boolean =>
      forged.has(address) &&
      !handshakes.between(-Infinity).some((each) => each.result === 'verified' && each.address === address);
    if (!addresses.every(isForged)) return { kind: 'failure', failure };
    return {
      kind: 'failure',
      failure: dnsError(`The resolver gave ${addresses.join(', ')}, as it does for names that do not exist.`),
    };
  }
}
