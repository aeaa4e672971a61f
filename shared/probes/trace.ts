import { sum } from '../basics/collections';
import type { CardFacts } from '../cards/cards';
import type { CardSource } from '../cards/validation';
import type { SiteCause } from '../crawls/conditions';
import { CARD_PATH, type StepPath } from '../census/method';
import type { Classification, NetworkFault, Outcome, Phase, RedirectFault } from '../census/outcomes';
import type { Visibility } from '../census/visibility';

export type Header = [name: string, value: string];

export interface CertificateSummary {
  subject: string;
  issuer: string;
  names: string[];
  validFrom: string;
  validTo: string;
  fingerprint: string;
}

export interface TlsTrace {
  version: string | null;
  cipher: string | null;
  /** The site's own certificate first. */
  chain: CertificateSummary[];
}

export type Failure =
  | { outcome: 'timeout'; detail: Phase; message: string }
  | { outcome: 'network-error'; detail: NetworkFault; message: string; code?: string };

/** Times are milliseconds since the probe began. An open span has no end. */
export interface Span {
  phase: Phase | 'wait';
  start: number;
  end: number | null;
}

export interface BodyTrace {
  /** As the check reads it. */
  text: string;
  bytes: number;
  truncated: boolean;
  /** Set if the bytes are not plain UTF-8: what they are, from the outside in, and the text that they hold. */
  wrapped?: CardSource;
}

export interface RequestTrace {
  kind: 'request';
  step: StepPath;
  url: string;
  spans: Span[];
  /** When the step's five seconds run out. */
  deadline: number | null;
  dns: { answers: string[]; barred: string[] } | null;
  address: string | null;
  reusedConnection: boolean;
  /** Set if it first crossed the close of an idle connection, and so was sent again on a new one. */
  resent?: true;
  tls: TlsTrace | null;
  /** Null until the request is written, and stays null if it never is. */
  requestHeaders: Header[] | null;
  response: { status: number; statusText: string; headers: Header[] } | null;
  body: BodyTrace | null;
  failure: Failure | null;
}

export type WithheldReason =
  RedirectFault | 'invalid-domain' | 'robots-failed' | 'card-found' | 'interrupted';

export interface WithheldTrace {
  kind: 'withheld';
  step: StepPath;
  url: string;
  /** Whether a redirect asked for it, as opposed to a step of the method. */
  redirect: boolean;
  reason: WithheldReason;
}

export interface RobotsRuleLine {
  line: number;
  text: string;
}

export interface RobotsDecision {
  target: string;
  allowed: boolean;
  /** Whose rules applied: the bot's own groups, the `*` groups, or none. */
  group: 'own' | 'any' | 'none';
  rule: RobotsRuleLine | null;
  /** In a probe: the rules that would still disallow the path beside an Allow line for it. */
  stronger?: RobotsRuleLine[];
}

export interface Trace {
  startedAt: string;
  userAgent: string;
  signed: boolean;
  entries: (RequestTrace | WithheldTrace)[];
  robots: RobotsDecision[];
  /** The first card path's own result, where the older path's outranked it. */
  outranked?: Classification;
  /** The older path's own result, where the first path's stood. */
  passedOver?: Classification;
  /** For an entry that is no host name: the one that was probably meant. */
  meant?: string;
  /** The registrable domain, which is all that a usual Tranco list holds, where that is not this one. */
  listedAs?: string;
  /** Set if this machine cannot see a host that others may. There is then no outcome. */
  unseen?: { cause: SiteCause; host: string };
  /** The step whose result became the outcome. */
  decidedBy: StepPath | null;
  /** The opt-out entry that covers the name. */
  optOut: string | null;
}

export interface ProbeResult {
  /** As typed, less any password. */
  domain: string;
  /** Null while the probe runs, and when this machine's own network failed. */
  outcome: Outcome | null;
  detail: string | null;
  card: CardFacts | null;
  /** The verdict's code, the class that an edition would count it in, and the errors of a card. Each is absent until it is done. */
  reason?: string;
  visibility?: Visibility | null;
  cardErrors?: number;
  trace: Trace;
  done: boolean;
}

export interface SavedProbe {
  id: number;
  domain: string;
  outcome: Outcome | null;
  savedAt: string;
}

export function headerValues(headers: readonly Header[], name: string): string[] {
  return headers
    .filter(([key]) => key.length === name.length && key.toLowerCase() === name)
    .map(([, value]) => value);
}

export function responseHeader(request: RequestTrace | undefined, name: string): string[] {
  return headerValues(request?.response?.headers ?? [], name);
}

export function requestsOf(trace: Trace): RequestTrace[] {
  return trace.entries.filter((entry) => entry.kind === 'request');
}

export function lastRequestOf(trace: Trace, path: StepPath | null): RequestTrace | undefined {
  return requestsOf(trace).findLast(({ step }) => step === path);
}

/** The last request of the step that gave the outcome. */
export function decidingRequest(trace: Trace): RequestTrace | undefined {
  return lastRequestOf(trace, trace.decidedBy);
}

/** What a verdict is mainly about. Without a card that is the v1.0 path, even if the older path gave the census's outcome. */
export function leadOf(
  probe: ProbeResult,
): Pick<ProbeResult, 'outcome' | 'detail'> & { request?: RequestTrace } {
  const { card, trace } = probe;
  const outranked = card ? null : trace.outranked;
  const { outcome, detail } = outranked ?? probe;
  return { outcome, detail, request: lastRequestOf(trace, outranked ? CARD_PATH : trace.decidedBy) };
}

/** A pasted URL can hold a password, which must reach no verdict, file or store. */
export function withoutPassword(entry: string): string {
  return entry.includes('/')
    ? entry.replace(/^(\s*(?:[a-z][\w+.-]*:)?\/\/|)[^/?]*@/i, '$1')
    : entry.replace(/:.*@/, '@');
}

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
  return sum(phasesOf(request, now), ({ phase, ms }) => (phase === 'wait' ? 0 : ms));
}

export function traceEnd(trace: Trace): number {
  return Math.max(
    0,
    ...requestsOf(trace).flatMap((request) => request.spans.map((span) => span.end ?? span.start)),
  );
}
