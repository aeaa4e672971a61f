import { getOrInsert } from '../../shared/basics/collections';
import { MAX_CLAIMED } from '../../shared/census/method';
import type { CheckEnd } from '../census/check';
import type { Fetching } from '../fetch/fetching';
import type { Line } from '../fetch/line';
import type { Owner } from '../fetch/site-sender';
import type { SiteSession } from '../fetch/site-session';
import { DISPATCH } from '../health/tuning';
import type { Target, Settled } from '../store/crawl-writer';
import type { Claims } from './claims';
import type { Throttle } from './throttle';

interface DispatcherParts extends Pick<Fetching, 'clock' | 'health' | 'limits'> {
  claims: Claims;
  throttle: Pick<Throttle, 'starting'>;
  openSession: (owner: Owner) => SiteSession;
  check: (name: string, session: SiteSession) => Promise<CheckEnd>;
  onSettled: (settled: Settled) => void;
}

/** Starts domains as fast as the slots can use them, and sees each to its end. */
export class Dispatcher {
  /** While this is false, no domain starts. */
  isOpen = true;
  readonly parked = new ParkedDomains();
  private readonly ready: Target[] = [];
  /** Those that a local problem interrupted before their first request. */
  private readonly later: Target[] = [];
  private readonly active = new Map<Target, SiteSession>();
  private readonly strikes = new WeakMap<Target, number>();
  private starting = 0;
  private turns = 0;

  constructor(private readonly parts: DispatcherParts) {}

  get readyCount(): number {
    return this.ready.length;
  }

  /** The domains that it has been given, and that have no result yet. */
  get unfinishedCount(): number {
    return this.ready.length + this.later.length + this.parked.count + this.active.size;
  }

  /** Whether anything is left besides waiting for decisions, and for providers that have stopped. */
  get hasWork(): boolean {
    if (!this.isOpen || this.later.length > 0) return true;
    if (this.ready.length > 0 && !this.parked.isFull && this.hasRoom()) return true;
    return [...this.active.values()].some(({ hasWork }) => hasWork);
  }

  add(targets: readonly Target[]): void {
    const { health, clock } = this.parts;
    for (const target of targets) this.ready.push(target);
    for (const target of this.parked.take(({ isGivenUp }) => isGivenUp))
      this.settle({ target, result: 'refused' });
    // A faulty resolver may have given the address that these wait for.
    for (const target of this.parked.take(({ scope }) => health.isDown && scope.servedAt === -Infinity))
      this.later.push(target);
    if (this.isOpen && health.everything.isTestDue(clock.now())) this.test();
    const due = this.parked.due();
    for (let next; this.mayStart() && (next = due.next().value);) this.start(next.target, next.arrived);
    this.admit();
  }

  /** Drops every domain that has been sent nothing, and says how many. The others run on to their end. */
  recall(): number {
    const before = this.unfinishedCount;
    this.isOpen = false;
    for (const [target, session] of this.active) {
      if (session.callOff() && this.active.delete(target)) this.parts.claims.giveBack(target);
    }
    this.ready.length = this.later.length = 0;
    this.parked.take(() => true);
    return before - this.unfinishedCount;
  }

  private admit(): void {
    const { starting: most } = this.parts.throttle;
    if (most - this.starting < Math.min(DISPATCH.batch, most / DISPATCH.batch)) return;
    while (this.mayStart() && this.starting < most && this.hasRoom()) {
      const takesRepeat = this.later.length > 0 && ++this.turns % DISPATCH.repeatEvery === 0;
      const target =
        (takesRepeat || this.parked.isFull ? undefined : this.ready.shift()) ?? this.later.shift();
      if (!target) return;
      this.start(target);
    }
  }

  private mayStart(): boolean {
    return this.isOpen && !this.parts.health.isDown;
  }

  private hasRoom(): boolean {
    const { claims, limits } = this.parts;
    return this.active.size + claims.unwrittenResults - limits.addresses.startingCount < MAX_CLAIMED;
  }

  /** In a surge of everything. The domain furthest ahead is the least likely to belong to a run of dead sites. */
  private test(): void {
    const heldUp = [...this.active.values()].filter(({ isHeldUp }) => isHeldUp);
    const session =
      this.ready.length === 0 && heldUp[this.turns++ % (heldUp.length + Math.sign(this.later.length))];
    if (session) return void this.parts.health.startTest(session.reporter);
    const target = this.ready.pop() ?? this.later.shift();
    if (target) this.start(target);
  }

  private start(target: Target, onStarted?: () => void): void {
    const { health, claims, openSession } = this.parts;
    let isStarting = true;
    const leaveStart = (): void => {
      if (!isStarting) return;
      isStarting = false;
      this.starting--;
      onStarted?.();
      this.admit();
    };
    this.starting++;
    const session = openSession({
      isRepeat: this.strikes.has(target),
      onProgress: (event) => {
        // Slow names make room for others, unless it is the resolver that is slow.
        if (event !== 'slow-dns' || !health.isResolverStrained) leaveStart();
      },
      claim: () => claims.claim(target),
      onTried: (hasSent) => (hasSent ? claims.asked(target) : claims.giveBack(target)),
    });
    this.active.set(target, session);
    if (health.isDown) void health.startTest(session.reporter);
    void this.check(target, session).then(() => {
      leaveStart();
      this.admit();
    });
  }

  private async check(target: Target, session: SiteSession): Promise<void> {
    const end = await this.parts.check(target.name, session).catch((error: unknown) => {
      console.error('A check failed inside Canvass, and its domain counts as unprocessed:', error);
      return 'local' as const;
    });
    session.close();
    if (!this.active.delete(target)) return;
    if (end !== 'interrupted' || session.hasSent || !this.putBack(target, session))
      this.settle({ target, result: end === 'interrupted' ? 'local' : end });
  }

  /** False for a domain that never gets a result although the local network is working. It must not keep the crawl from ending. */
  private putBack(target: Target, { deferredTo, hasMetFault }: SiteSession): boolean {
    const { health, limits } = this.parts;
    const strikes = (this.strikes.get(target) ?? 0) + (health.isDown || health.isSlow || deferredTo ? 0 : 1);
    if (hasMetFault || strikes > 0) this.strikes.set(target, strikes);
    if (strikes >= DISPATCH.mostStrikes) return false;
    if (deferredTo) {
      this.parked.add(deferredTo, target);
      limits.addresses.watch(deferredTo);
    } else this.later.push(target);
    return true;
  }

  private settle(settled: Settled): void {
    this.parts.claims.settle(settled);
    this.parts.onSettled(settled);
  }
}

/** The domains that wait outside the line of an address or a network. Each is only its line of the list: no claim, lookup or connection. */
class ParkedDomains {
  count = 0;
  private readonly byLine = new Map<Line, Target[]>();

  get isFull(): boolean {
    return this.count >= DISPATCH.mostParked;
  }

  add(line: Line, target: Target): void {
    getOrInsert(this.byLine, line, () => []).push(target);
    line.parked++;
    this.count++;
  }

  /** Those for which there is room in their line. Call `arrived` once one is in line, or never will be. */
  *due(): Generator<{ target: Target; arrived: () => void }, undefined> {
    for (const [line, targets] of this.byLine) {
      while (targets.length > 0 && line.room > line.parked - targets.length) {
        this.count--;
        yield { target: targets.shift() as Target, arrived: () => line.parked-- };
      }
      if (line.parked === 0) this.byLine.delete(line);
    }
  }

  /** Takes out the domains of some lines. */
  take(isTaken: (line: Line) => boolean): Target[] {
    return [...this.byLine].flatMap(([line, targets]) => {
      if (!isTaken(line)) return [];
      line.parked -= targets.length;
      this.count -= targets.length;
      return targets.splice(0);
    });
  }
}
