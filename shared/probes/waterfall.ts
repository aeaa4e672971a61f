import { requestsOf, type RequestTrace, type Span, type Trace } from './trace';

export const PHASE_LABELS: Record<Span['phase'], string> = {
  wait: 'Wait between requests',
  dns: 'DNS',
  connect: 'Connect',
  tls: 'TLS',
  response: 'First byte',
  body: 'Body',
};

export interface TimedPhase {
  phase: Span['phase'];
  start: number;
  ms: number;
}

/** A request's phases; one that is still open runs up to `now`. */
export function phasesOf(request: RequestTrace, now: number): TimedPhase[] {
  return request.spans
    .map(({ phase, start, end }) => ({ phase, start, ms: Math.max(0, (end ?? now) - start) }))
    .filter((bar) => bar.phase !== 'wait' || bar.ms >= 2);
}

/** The time that counts against the step's five seconds. */
export function chargedMs(request: RequestTrace, now: number): number {
  return phasesOf(request, now).reduce((total, bar) => total + (bar.phase === 'wait' ? 0 : bar.ms), 0);
}

export function traceEnd(trace: Trace): number {
  return Math.max(
    0,
    ...requestsOf(trace).flatMap((request) => request.spans.map((span) => span.end ?? span.start)),
  );
}
