import type { ControlAbsence, ControlTally } from '../../shared/crawls/conditions';
import { lowerFirst } from '../../shared/basics/format';
import { STEP_TIME_MS } from '../../shared/census/method';
import type { Failure } from '../../shared/probes/trace';
import { ControlLog } from './control-log';
import type { Network } from './network';
import type { Inquiry, Testimony, Witness } from './witness';

export type ControlTarget =
  | { kind: 'addresses'; addresses: string[] }
  | { kind: 'absent'; absence: Exclude<ControlAbsence, 'declined'> }
  | { kind: 'failure'; failure: Failure }
  | { kind: 'interrupted' };

const TICK_MS = 50;
const SPACING_MS = 250;
const BLOCKED_SPACING_MS = 500;
const LEAST_LIMIT_MS = 3_000;
/** A login page may have given the address, or the site may have moved. */
const LOOK_UP_AGAIN_MS = 2_000;

export async function findControl(
  { resolver, watch, permits, clock }: Network,
  host: string,
): Promise<ControlTarget> {
  const since = clock.now();
  const found = await resolver.resolve(host, STEP_TIME_MS);
  if (found.kind === 'interrupted') return found;
  if (found.kind === 'failure') return { kind: 'absent', absence: 'unresolved' };
  const addresses = found.addresses.filter(permits);
  if (addresses.length > 0) return { kind: 'addresses', addresses };
  if (!(await watch.vouchesFor(since, 'resolver'))) return { kind: 'interrupted' };
  // Inside its own network, an operator's site often has a private address. A login page gives one to every name.
  if (!found.addresses.every((address) => watch.isForged(address)))
    return { kind: 'absent', absence: 'non-public' };
  const message = `The resolver gives it ${found.addresses.join(', ')}, as it does names that do not exist.`;
  return { kind: 'failure', failure: { outcome: 'network-error', detail: 'private-address', message } };
}

/**
 * TLS handshakes with the operator's own site, with no request: one at the start, and then only while
 * there is a failure to judge. That site is taken to work, so what stops a handshake is on our side.
 */
export class Control implements Witness {
  readonly log = new ControlLog();
  readonly tally: ControlTally = { absence: null, made: 0, lost: 0 };
  lastFailure: Failure | null = null;
  private addresses: string[] = [];
  private lookedUpAt = -Infinity;
  private sentAt = -Infinity;
  private isClosed = false;
  private readonly inquiries = new Map<Inquiry, (testimony: Testimony) => void>();
  private readonly stopTicking: () => void;

  /** `isFailureLooming` says that a site is overdue. Controls must already run then, to cover the time in which it fails. */
  constructor(
    readonly host: string,
    private readonly network: Network,
    private readonly isFailureLooming: () => boolean,
  ) {
    this.stopTicking = network.clock.every(TICK_MS, () => this.tick());
    void this.lookUp();
  }

  testify(inquiry: Inquiry): Promise<Testimony> {
    if (this.isClosed) return Promise.resolve('faulty');
    return new Promise((resolve) => this.inquiries.set(inquiry, resolve));
  }

  close(): void {
    this.isClosed = true;
    this.stopTicking();
    for (const answer of this.inquiries.values()) answer('faulty');
  }

  private tick(): void {
    const now = this.network.clock.now();
    const isBlocked = this.log.isBlocked();
    if ((isBlocked || this.addresses.length === 0) && now - this.lookedUpAt > LOOK_UP_AGAIN_MS)
      void this.lookUp();
    if (this.addresses.length === 0 || now - this.sentAt < (isBlocked ? BLOCKED_SPACING_MS : SPACING_MS))
      return;
    if (this.inquiries.size > 0 || this.log.isUnsettled() || this.isFailureLooming()) void this.send();
  }

  private async lookUp(): Promise<void> {
    this.lookedUpAt = Infinity;
    const target = await findControl(this.network, this.host);
    this.lookedUpAt = this.network.clock.now();
    if (target.kind === 'addresses') this.addresses = target.addresses;
    // Once the control has worked, its old address is better than none.
    else if (this.log.usualMs !== null) return;
    else if (target.kind === 'failure') {
      this.lastFailure = target.failure;
      this.log.lost(this.log.sent(this.lookedUpAt));
    } else if (target.kind === 'absent') {
      this.tally.absence = target.absence;
      this.close();
    }
    if (!this.isClosed) this.tick();
  }

  private async send(): Promise<void> {
    const { log, tally } = this;
    const control = log.sent((this.sentAt = this.network.clock.now()));
    const limitMs = Math.min(STEP_TIME_MS, Math.max(LEAST_LIMIT_MS, 4 * (log.usualMs ?? Infinity)));
    const end = await this.network.dial(this.host, this.addresses, limitMs);
    if (end.kind === 'connected') end.socket.end(() => end.socket.destroy());
    if (end.kind === 'shortage' || this.isClosed) return log.forget(control);
    tally.made++;
    if (end.kind === 'failure') {
      tally.lost++;
      this.lastFailure = end.failure;
      log.lost(control);
    } else log.passed(control, { leastMs: end.ms, mostMs: this.network.clock.now() - control.sentAt });
    for (const [inquiry, answer] of this.inquiries) {
      const testimony = log.testimonyOn(inquiry);
      if (!testimony) continue;
      this.inquiries.delete(inquiry);
      answer(testimony);
    }
  }
}

export function describeLostControl(host: string, { message }: Failure): string {
  return `The control, a handshake with ${host}, failed: ${lowerFirst(message.trim()).replace(/\.?$/, '.')}`;
}
