import type { CardFacts } from './cards';
import type { StepPath } from './method';
import type { Classification, NetworkFault, Outcome, Phase, RedirectFault } from './outcomes';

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
  tls: TlsTrace | null;
  /** Null until the request is written, and for good if it never is. */
  requestHeaders: Header[] | null;
  response: { status: number; statusText: string; headers: Header[] } | null;
  body: { text: string; bytes: number; truncated: boolean } | null;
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
}

export interface Trace {
  startedAt: string;
  userAgent: string;
  signed: boolean;
  entries: (RequestTrace | WithheldTrace)[];
  robots: RobotsDecision[];
  /** The first card path's own result, where the older path's outranked it. */
  outranked?: Classification;
  /** The name that a Tranco list would hold, where that is not this one. */
  listedAs?: string;
  /** The step whose result became the outcome. */
  decidedBy: StepPath | null;
  /** The opt-out entry that covers the name. */
  optOut: string | null;
}

export interface ProbeResult {
  /** As typed. */
  domain: string;
  /** Null while the probe runs, and when this machine's own network failed. */
  outcome: Outcome | null;
  detail: string | null;
  card: CardFacts | null;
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
  return headers.filter(([key]) => key.toLowerCase() === name).map(([, value]) => value);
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

/** What a site served as its card, whether or not the census counts it. A web page is no attempt at one. */
export function servedCardText({ outcome, detail, trace }: ProbeResult): string | null {
  const isAttempt =
    outcome?.startsWith('card') ||
    outcome === 'json-not-card' ||
    (outcome === 'not-json' && detail !== 'text/html');
  const body = decidingRequest(trace)?.body;
  return isAttempt && body && !body.truncated ? body.text : null;
}
