import { requestsOf, type RequestTrace, type Span, type Trace } from './trace';

export const PHASES: Record<Span['phase'], { name: string; colour: string }> = {
  wait: { name: 'Wait between requests', colour: 'var(--line-strong)' },
  dns: { name: 'DNS', colour: '#2bb3c0' },
  connect: { name: 'Connect', colour: '#f08c3a' },
  tls: { name: 'TLS', colour: '#b067d9' },
  response: { name: 'First byte', colour: '#5161e4' },
  body: { name: 'Body', colour: '#8fbcf0' },
};

type TimedPhase = Omit<Span, 'end'> & { ms: number };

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
