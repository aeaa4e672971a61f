import type { DetailedPeerCertificate, TLSSocket } from 'node:tls';
import { constants, gunzipSync } from 'node:zlib';
import { cardInFile, type CardSource } from '../../shared/cards/validation';
import { MAX_CARD_BYTES, ROBOTS_PATH, type StepPath } from '../../shared/census/method';
import { textOf } from '../../shared/basics/text';
import type {
  CertificateSummary,
  Failure,
  RequestTrace,
  RobotsDecision,
  Span,
  Trace,
  WithheldReason,
} from '../../shared/probes/trace';
import type { Body } from './http/body-reader';

const MAX_CHAIN = 10;
const MAX_CERTIFICATE_NAMES = 200;

/** Collects what a probe shows. A crawl runs the same check without one. */
export class TraceRecorder {
  readonly trace: Trace;
  private readonly startedAt = performance.now();

  constructor(userAgent: string, signed: boolean) {
    this.trace = {
      startedAt: new Date().toISOString(),
      userAgent,
      signed,
      entries: [],
      robots: [],
      decidedBy: null,
      optOut: null,
    };
  }

  request(step: StepPath, url: string): RequestRecorder {
    const entry: RequestTrace = {
      kind: 'request',
      step,
      url,
      spans: [],
      deadline: null,
      dns: null,
      address: null,
      reusedConnection: false,
      tls: null,
      requestHeaders: null,
      response: null,
      body: null,
      failure: null,
    };
    this.trace.entries.push(entry);
    return new RequestRecorder(entry, () => Math.round((performance.now() - this.startedAt) * 10) / 10);
  }

  withheld(step: StepPath, url: string, reason: WithheldReason, redirect: boolean): void {
    this.trace.entries.push({ kind: 'withheld', step, url, reason, redirect });
  }

  robotsDecided(decision: RobotsDecision): void {
    this.trace.robots.push(decision);
  }

  note(fields: Partial<Trace>): void {
    Object.assign(this.trace, fields);
  }
}

export class RequestRecorder {
  constructor(
    private readonly entry: RequestTrace,
    private readonly now: () => number,
  ) {}

  /** Ends the open phase and begins another. */
  enter(phase: Span['phase'], remainingMs?: number): void {
    const start = this.closeSpan();
    this.entry.spans.push({ phase, start, end: null });
    if (remainingMs !== undefined) this.entry.deadline = Math.round(start + remainingMs);
  }

  note(fields: Partial<RequestTrace>): void {
    Object.assign(this.entry, fields);
  }

  secured(socket: TLSSocket): void {
    const chain: CertificateSummary[] = [];
    let certificate: DetailedPeerCertificate | undefined = socket.getPeerCertificate(true);
    while (certificate?.fingerprint256 && chain.length < MAX_CHAIN) {
      chain.push(summarise(certificate));
      certificate = certificate.issuerCertificate === certificate ? undefined : certificate.issuerCertificate;
    }
    this.entry.tls = { version: socket.getProtocol(), cipher: socket.getCipher().standardName, chain };
  }

  read(body: Body): void {
    const { bytes, end } = body;
    const wrapped = wrappingsOf(body);
    const truncated = end !== 'whole' || bytes.length > MAX_CARD_BYTES;
    const start = bytes.subarray(0, MAX_CARD_BYTES);
    this.entry.body = {
      // Each body is shown as the check reads it, and JSON is always UTF-8 (RFC 8259 §8.1).
      text: this.entry.step === ROBOTS_PATH ? textOf(start) : new TextDecoder().decode(start),
      bytes: bytes.length,
      truncated,
      ...(wrapped && { wrapped }),
    };
  }

  ended(failure: Failure | null): void {
    this.closeSpan();
    this.entry.failure = failure;
  }

  private closeSpan(): number {
    const now = this.now();
    const last = this.entry.spans.at(-1);
    if (last) last.end ??= now;
    return now;
  }
}

function summarise(certificate: DetailedPeerCertificate): CertificateSummary {
  const nameOf = (party: object | undefined): string =>
    Object.entries(party ?? {})
      .map(([key, value]) => `${key}=${String(value)}`)
      .join(', ');
  return {
    subject: nameOf(certificate.subject),
    issuer: nameOf(certificate.issuer),
    names: (certificate.subjectaltname?.split(', ') ?? [])
      .slice(0, MAX_CERTIFICATE_NAMES)
      .map((name) => name.replace(/^DNS:/, '')),
    validFrom: certificate.valid_from,
    validTo: certificate.valid_to,
    fingerprint: certificate.fingerprint256,
  };
}

function gunzipped(bytes: Buffer): Buffer | null {
  try {
    return gunzipSync(bytes, { maxOutputLength: 4 * MAX_CARD_BYTES, finishFlush: constants.Z_SYNC_FLUSH });
  } catch {
    return null;
  }
}

/** What a body is, if it is not plain UTF-8. Only a probe's advice rests on this, and never an outcome. */
function wrappingsOf({ bytes, end }: Body): CardSource | undefined {
  if (end === 'undecodable') return { text: '', wrappings: ['undecodable'] };
  const inner = gunzipped(bytes);
  const { text, wrappings } = cardInFile(inner ?? bytes);
  // Without its mark, UTF-16 shows as a NUL beside each letter.
  if (/^\0?([^\0]\0){2}/.test(text)) wrappings.push('utf-16');
  else if (/[^\P{Cc}\s]/u.test(text.slice(0, 64)) && !/^\s*[{[<]/.test(text)) wrappings.push('binary');
  if (inner?.length) wrappings.unshift('gzip');
  return wrappings.length > 0 ? { text: text.replaceAll('\0', ''), wrappings } : undefined;
}
