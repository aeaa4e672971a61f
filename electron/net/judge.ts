import { isIPv6 } from 'node:net';
import type { BlindSpot, ControlTally } from '../../shared/crawls/conditions';
import type { HoldState } from '../../shared/crawls/crawls';
import type { Failure } from '../../shared/probes/trace';
import { isNullAddress } from './address-guard';
import { Control, describeLostControl } from './control';
import { refusedCertificate } from './tls/connect';
import { LossEstimate } from './loss-estimate';
import type { Network } from './network';
import { OtherSites } from './other-sites';
import type { Testimony, Witness } from './witness';

/** A failure that is the site's only if our side worked from `since` on. */
export interface Suspicion {
  failure: Failure;
  since: number;
  /** The addresses that were dialled in vain. Null if the failure came after a request was written. */
  dialled: readonly string[] | null;
  localAddress?: string;
}

export type Verdict =
  | { kind: 'failure'; failure: Failure }
  /** Our own side failed, so nothing was learnt about the site. */
  | { kind: 'interrupted' }
  | { kind: 'unseen'; cause: BlindSpot };

/** No request was written, so dialling again repeats nothing. `isChance` says that this dial counts against the site. */
export type Redial = { kind: 'redial'; isChance: boolean };

/** How many dials must fail before the site is blamed. */
const DIALS_NEEDED = { sound: 1, doubtful: 2, wary: 3, lossy: 6 };
const OVERDUE_MS = 1_500;
const CROWDED_LOSS_RATE = 0.03;
const LONGEST_WAIT_MS = 60_000;
const POLL_MS = 200;
const NO_ROUTE = new Set(['ENETUNREACH', 'ENETDOWN', 'EADDRNOTAVAIL', 'EAFNOSUPPORT']);

/**
 * Decides whether a failure is the site's or ours. The watch speaks for the resolver and this machine, and
 * a witness for the path to the sites. Only a crawl calls a witness: a probe has one domain and a reader.
 */
export class Judge {
  private control: Control | null = null;
  private otherSites: OtherSites | null = null;
  private dialLoss: { since: number; estimate: LossEstimate };
  /** In the order of their starts. */
  private readonly attempts = new Set<{ startedAt: number }>();
  private isPatient = true;

  constructor(private readonly network: Network) {
    this.dialLoss = { since: -Infinity, estimate: new LossEstimate(network.clock, CROWDED_LOSS_RATE) };
  }

  /** A null host declines the control. */
  callWitness(controlHost: string | null): void {
    this.otherSites = new OtherSites(this.network.clock);
    this.control =
      controlHost === null ? null : new Control(controlHost, this.network, () => this.isOverdue());
  }

  get controlTally(): ControlTally {
    return this.control?.tally ?? { absence: 'declined', made: 0, lost: 0 };
  }

  /** Returns the function to call when the attempt has ended. */
  attemptStarted(): () => void {
    const attempt = { startedAt: this.network.clock.now() };
    this.attempts.add(attempt);
    return () => this.attempts.delete(attempt);
  }

  /** `lostAt` holds the starts of this site's dials that came to nothing before. */
  connected(lostAt: readonly number[]): void {
    this.network.watch.siteAnswered();
    this.otherSites?.reached();
    this.dialLoss.estimate.record(lostAt.filter((at) => at > this.dialLoss.since).length);
  }

  async verdictOn(suspicion: Suspicion, lostAt: readonly number[]): Promise<Verdict | Redial> {
    const { failure, since, dialled, localAddress } = suspicion;
    const { watch, interfaces, openSites } = this.network;
    const mayBeLoss = dialled !== null && !refusedCertificate(failure);
    const [isRedial, isTimeout] = [lostAt.length > 0, failure.outcome === 'timeout'];
    if (dialled) this.otherSites?.missed(isRedial);
    const [isVouchedFor, testimony = 'sound'] = await Promise.all([
      watch.vouchesFor(since, 'network'),
      this.witness()?.testify({ since, until: this.network.clock.now(), isTimeout, mayBeLoss, isRedial }),
    ]);
    // A change of Wi-Fi can be seamless for new connections and still kill the open ones.
    if (!isVouchedFor || (localAddress && !interfaces.has(localAddress))) return { kind: 'interrupted' };
    if (!dialled) return testimony === 'sound' ? { kind: 'failure', failure } : { kind: 'interrupted' };
    if (testimony === 'faulty') return { kind: 'redial', isChance: false };

    // Losses near a NAT's limit are too few for the control to see, and a route can be away for a moment.
    const isWary = (mayBeLoss && openSites.isReduced) || foundNoRoute(failure);
    const grounds: Testimony | 'wary' = testimony === 'sound' && isWary ? 'wary' : testimony;
    // What was lost before the crawl last made room says nothing of the site.
    const countsFrom = grounds === 'sound' || grounds === 'doubtful' ? -Infinity : this.dialLoss.since;
    const dialsLost = [...lostAt, since].filter((at) => at > countsFrom).length;
    if (dialsLost < DIALS_NEEDED[grounds]) return { kind: 'redial', isChance: true };
    if (this.lacksIpv6For(dialled, failure)) return { kind: 'unseen', cause: 'no-ipv6' };
    return { kind: 'failure', failure: this.asForgery(dialled) ?? failure };
  }

  /** For a name whose addresses the guard has all barred. */
  async verdictOnBarred(addresses: readonly string[], since: number): Promise<Verdict> {
    // A network's login page gives every name its own address.
    if (!(await this.network.watch.vouchesFor(since, 'resolver'))) return { kind: 'interrupted' };
    if (addresses.every(isNullAddress)) return { kind: 'unseen', cause: 'filtered' };
    const message = `The name resolves only to non-public addresses (${addresses.join(', ')}).`;
    return {
      kind: 'failure',
      failure: this.asForgery(addresses) ?? { outcome: 'network-error', detail: 'private-address', message },
    };
  }

  /** Whether a new domain has a fair chance. */
  mayStart(): boolean {
    const log = this.controlInUse()?.log;
    return !this.network.watch.state.isDoubtful && (!log || (log.usualMs !== null && !log.isBlocked()));
  }

  isBlocked(): boolean {
    return this.controlInUse()?.log.isBlocked() ?? false;
  }

  /** Keeps a domain that is under way from writing into the void. False if the block outlasts the wait. */
  async waitOutBlock(): Promise<boolean> {
    const giveUpAt = this.network.clock.now() + LONGEST_WAIT_MS;
    while (this.isBlocked() && this.isPatient && this.network.clock.now() < giveUpAt)
      await this.network.clock.sleep(POLL_MS);
    return !this.isBlocked();
  }

  /** For a pause, which waits for no fault to end. */
  stopWaiting(): void {
    this.isPatient = false;
    this.otherSites?.close();
  }

  /** Whether a connection that has been open since `time` may be dead without knowing it. */
  brokeSince(time: number): boolean {
    return this.network.watch.brokeSince(time) || (this.controlInUse()?.log.blockedSince(time) ?? false);
  }

  /** Only what began after `since` counts, so that one fault is not answered twice. */
  isCongested(since: number): boolean {
    return this.controlInUse()?.log.isCongested(since) ?? false;
  }

  isCrowded(since: number): boolean {
    if (since > this.dialLoss.since)
      this.dialLoss = { since, estimate: new LossEstimate(this.network.clock, CROWDED_LOSS_RATE) };
    return this.dialLoss.estimate.isStrained();
  }

  hold(): HoldState | null {
    const own = this.network.watch.hold();
    const control = this.controlInUse();
    if (own?.hold === 'offline' || !control?.lastFailure || !control.log.isBlocked())
      return (
        own ?? (!control && this.otherSites?.isWaiting() ? { hold: 'no-site-answers', cause: null } : null)
      );
    return {
      hold: refusedCertificate(control.lastFailure) ? 'tls-intercepted' : 'https-blocked',
      cause: describeLostControl(control.host, control.lastFailure),
    };
  }

  close(): void {
    this.stopWaiting();
    this.control?.close();
  }

  private controlInUse(): Control | null {
    return this.control?.tally.absence === null ? this.control : null;
  }

  private witness(): Witness | null {
    return this.controlInUse() ?? this.otherSites;
  }

  private isOverdue(): boolean {
    const [oldest] = this.attempts;
    return oldest !== undefined && this.network.clock.now() - oldest.startedAt > OVERDUE_MS;
  }

  private lacksIpv6For(addresses: readonly string[], failure: Failure): boolean {
    const reachedNobody = failure.detail === 'connect' || failure.detail === 'unreachable';
    return (
      addresses.every(isIPv6) &&
      (foundNoRoute(failure) || (reachedNobody && !this.network.interfaces.hasIpv6()))
    );
  }

  /** A search page has no certificate for other people's names, so an address that has shown one is none. */
  private asForgery(addresses: readonly string[]): Failure | null {
    const { watch, history } = this.network;
    if (!addresses.every((address) => watch.isForged(address) && !history.has(address))) return null;
    const message = `The resolver gave ${addresses.join(', ')}, as it does for names that do not exist.`;
    return { outcome: 'network-error', detail: 'dns', message };
  }
}

function foundNoRoute(failure: Failure): boolean {
  return failure.detail === 'unreachable' && NO_ROUTE.has(failure.code ?? '');
}
