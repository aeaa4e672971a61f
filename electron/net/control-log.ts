import type { Inquiry, Testimony } from './witness';

export interface LoggedControl {
  sentAt: number;
  result: 'open' | 'good' | 'slow' | 'lost';
}

/** So many bad ones in a row are a state of the network, and no longer a matter of chance. */
const RUN = 3;
/** A path that loses one connection in three passes so many less than once in a hundred times. */
const SAMPLE = 12;
const SLOW_EXTRA_MS = 300;
/** After two of these, a path that has become slower for good is taken as it is. */
const PERIOD_MS = 300_000;
const MOST_KEPT = 256;

const isLost = ({ result }: LoggedControl): boolean => result === 'lost';
const isBad = ({ result }: LoggedControl): boolean => result === 'lost' || result === 'slow';
const hasEnded = ({ result }: LoggedControl): boolean => result !== 'open';

/** The recent controls, and what they show. All times are handed in. */
export class ControlLog {
  /** The quickest handshake of this period, and of the one before. */
  private quickest = { since: -Infinity, ms: Infinity, earlierMs: Infinity };
  private controls: LoggedControl[] = [];

  sent(now: number): LoggedControl {
    const control: LoggedControl = { sentAt: now, result: 'open' };
    if (this.controls.push(control) > MOST_KEPT) this.controls.shift();
    return control;
  }

  /** Null until a handshake has worked. */
  get usualMs(): number | null {
    const ms = Math.min(this.quickest.ms, this.quickest.earlierMs);
    return ms < Infinity ? ms : null;
  }

  /** The true time lies between the two. Each is used where its error cannot make the link look slow. */
  passed(control: LoggedControl, { leastMs, mostMs }: { leastMs: number; mostMs: number }): void {
    if (control.sentAt - this.quickest.since > PERIOD_MS)
      this.quickest = { since: control.sentAt, ms: Infinity, earlierMs: this.quickest.ms };
    this.quickest.ms = Math.min(this.quickest.ms, mostMs);
    control.result = leastMs > 2 * (this.usualMs ?? mostMs) + SLOW_EXTRA_MS ? 'slow' : 'good';
  }

  lost(control: LoggedControl): void {
    control.result = 'lost';
  }

  /** For one that never left this machine. */
  forget(control: LoggedControl): void {
    this.controls = this.controls.filter((each) => each !== control);
  }

  /** Whether the last one that ended leaves a question open. */
  isUnsettled(): boolean {
    const last = this.controls.findLast(hasEnded);
    return last ? isBad(last) : this.controls.length === 0;
  }

  isBlocked(): boolean {
    if (this.usualMs === null) return this.controls.some(isLost);
    const latest = this.latest();
    return latest.length === RUN && latest.every(isLost);
  }

  /** Only controls sent after `since` count. */
  isCongested(since: number): boolean {
    const latest = this.latest().filter(({ sentAt }) => sentAt > since);
    return latest.length === RUN && latest.every(isBad) && !latest.every(isLost);
  }

  blockedSince(time: number): boolean {
    const first = this.controls.findLastIndex(({ sentAt }) => sentAt <= time);
    return hasRun(this.controls.slice(Math.max(0, first - RUN + 1)), isLost);
  }

  /** Judges by the controls from the last before a failure to the first that passed after it. Null while more are needed. */
  testimonyOn({ since, until, isTimeout, mayBeLoss }: Inquiry): Testimony | null {
    const isFault = isTimeout ? isBad : isLost;
    const before = this.controls.findLastIndex(({ sentAt }) => sentAt <= since);
    let sampled = 0;
    let isLossy = false;
    let isPending = false;
    let run = 0;
    // A run that reaches into the failure's time may have begun before it.
    for (let index = Math.max(0, before - RUN + 1); index < this.controls.length; index++) {
      const control = this.controls[index] as LoggedControl;
      run = isFault(control) ? run + 1 : 0;
      if (index < before) continue;
      if (run >= RUN) return 'faulty';
      isLossy ||= isLost(control);
      isPending ||= !hasEnded(control);
      if (index > before) sampled++;
      const hasPassed = control.sentAt >= until && hasEnded(control) && !isFault(control);
      if (hasPassed && (isLossy || !mayBeLoss || sampled >= SAMPLE))
        return isPending ? null : isLossy ? 'lossy' : 'sound';
    }
    return null;
  }

  private latest(): LoggedControl[] {
    const latest: LoggedControl[] = [];
    for (let index = this.controls.length - 1; index >= 0 && latest.length < RUN; index--) {
      const control = this.controls[index];
      if (control && hasEnded(control)) latest.push(control);
    }
    return latest;
  }
}

function hasRun(controls: readonly LoggedControl[], test: (control: LoggedControl) => boolean): boolean {
  let run = 0;
  return controls.some((control) => (run = test(control) ? run + 1 : 0) >= RUN);
}
