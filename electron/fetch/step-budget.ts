import { EVIDENCE } from '../health/tuning';

/** The time that one step has for its DNS, connecting, hops and body. */
export class StepBudget {
  remainingMs: number;
  /** When its first slow phase began. A timeout is attributed from that moment on. */
  slowSince = Infinity;

  constructor(private readonly totalMs: number) {
    this.remainingMs = totalMs;
  }

  charge(ms: number, now: number): void {
    this.remainingMs -= ms;
    if (ms > EVIDENCE.slowPhaseMs) this.slowSince = Math.min(this.slowSince, now - ms);
  }

  /** For when our own network may have taken the time. */
  refund(): void {
    if (this.slowSince < Infinity) this.remainingMs = this.totalMs;
    this.slowSince = Infinity;
  }
}
