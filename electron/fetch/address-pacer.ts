import { getOrInsert, sum } from '../../shared/basics/collections';
import type { Cancel, Clock } from '../base/clock';
import { PACE, SURGE } from '../health/tuning';
import { isLoopback, networkOf } from '../net/address-guard';
import { Line } from './line';

/** The lines of all the addresses and networks in use. They are kept in memory only, and loopback has none. */
export class AddressPacer {
  /** Whether a crawl has work besides waiting for scopes that have stopped. */
  hasOtherWork = (): boolean => false;
  private readonly lines = new Map<string, Line>();
  /** The lines that hold a failure, or that domains wait for. */
  private readonly watched = new Set<Line>();
  private stopReviewing: Cancel | null = null;
  private sweptAt = 0;
  /** Of the address or network that has needed longest, as of the last sweep. */
  busiestSeconds = 0;

  constructor(private readonly clock: Clock) {}

  /** The domains that wait in line for their first request. */
  get startingCount(): number {
    let count = 0;
    for (const line of this.watched) count += line.starting.length;
    return count;
  }

  get busyLines(): Line[] {
    return [...this.watched].filter((line) => line.waiting + line.parked > 0);
  }

  lineOf(address: string): Line | null {
    if (isLoopback(address)) return null;
    const now = this.clock.now();
    if (now - this.sweptAt > PACE.keptMs / 2) this.sweep(now);
    const line = getOrInsert(this.lines, address, () => {
      const network = getOrInsert(this.lines, networkOf(address), () => new Line(this.clock, null));
      return new Line(this.clock, network);
    });
    line.usedAt = now;
    return line;
  }

  /** A site's other addresses are never used to get round a wait, in whatever order the resolver gives them. */
  putWaitedForFirst(addresses: string[]): void {
    const urgencyOf = (address: string): number =>
      Math.max(
        ...[address, networkOf(address)].map((key) => {
          const line = this.lines.get(key);
          return line?.scope.surge ? 2 : line?.parked ? 1 : 0;
        }),
      );
    addresses.sort((one, other) => urgencyOf(other) - urgencyOf(one));
  }

  /** For a new run. */
  forgetLoad(): void {
    this.busiestSeconds = 0;
    for (const { pace } of this.lines.values()) pace.sentInAll = 0;
  }

  watch(line: Line): void {
    this.watched.add(line);
    this.stopReviewing ??= this.clock.every(PACE.reviewMs, () => this.review());
  }

  sweep(now: number): void {
    this.sweptAt = now;
    for (const { pace } of this.lines.values())
      this.busiestSeconds = Math.max(this.busiestSeconds, pace.leastSeconds);
    const isKept = (line: Line): boolean =>
      line.users > 0 || line.scope.hasHadSurge || this.watched.has(line) || now - line.usedAt < PACE.keptMs;
    const networks = new Set([...this.lines.values()].filter(isKept).map(({ network }) => network));
    for (const [key, line] of this.lines) if (!isKept(line) && !networks.has(line)) this.lines.delete(key);
  }

  private review(): void {
    const { watched } = this;
    const hasOtherWork = this.hasOtherWork();
    const now = this.clock.now();
    const held = sum([...watched], ({ scope }) => (scope.surge ? scope.held.size : 0));
    for (const line of watched) {
      const { scope, pace } = line;
      const waiting = line.waiting + line.parked;
      line.isGivenUp = !hasOtherWork && waiting > 0 && now > scope.givesUpAt(waiting);
      scope.isSlowest = pace.rate <= PACE.slowest;
      scope.review(now, {
        isIdle: !hasOtherWork && line.parked === 0 && line.users <= scope.held.size,
        canDoubt: hasOtherWork && held < SURGE.mostHeld,
      });
      line.handOut();
      if (waiting + scope.held.size === 0) watched.delete(line);
    }
    if (watched.size > 0) return;
    this.stopReviewing?.();
    this.stopReviewing = null;
  }
}
