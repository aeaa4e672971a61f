import type { Dispatcher } from 'undici';
import { codeOf, messageOf } from '../../shared/errors';
import type { NetworkFault } from '../../shared/outcomes';
import { headerValues, type Failure, type Header } from '../../shared/trace';
import type { AwakeClock } from './awake-clock';
import { BodyReader, type Body } from './body-reader';
import type { RequestRecorder } from './trace-recorder';

export interface HttpResponse {
  status: number;
  headers: Header[];
  /** Present exactly when the status is 2xx. */
  body: Body | null;
}

export interface ExchangePlan {
  limitMs: number;
  maxBodyBytes: number;
  onWrite: () => void;
  recorder?: RequestRecorder;
}

export type ExchangeEnd =
  /** `ms` leaves out the draining of a body that was not needed. `complete` says that the connection is free. */
  | { kind: 'response'; response: HttpResponse; ms: number; complete: boolean }
  | { kind: 'failure'; failure: Failure; written: boolean };

const DRAIN_MS = 250;
const DRAIN_BYTES = 512 * 1024;
const TRACED_ERROR_BODY_BYTES = 16 * 1024;

/** Receives one response from undici, within a time limit and a size limit. */
export class HttpExchange implements Dispatcher.DispatchHandler {
  private readonly startedAt: number;
  private cancelTimer: () => void;
  private head: Omit<HttpResponse, 'body'> | null = null;
  private reader: BodyReader | null = null;
  /** When a status outside 2xx decided the matter. */
  private decidedAt: number | null = null;
  private drained = 0;
  private written = false;
  private complete = false;
  private done = false;

  constructor(
    private readonly plan: ExchangePlan,
    private readonly clock: AwakeClock,
    private readonly onEnd: (end: ExchangeEnd) => void,
  ) {
    this.startedAt = clock.now();
    this.cancelTimer = clock.after(plan.limitMs, () => {
      const detail = this.head ? 'body' : 'response';
      this.fail({
        outcome: 'timeout',
        detail,
        message: this.head ? 'The body did not finish in time.' : 'No response came in time.',
      });
    });
  }

  /** undici calls this just before it writes the request. */
  onConnect(abort: () => void): void {
    if (this.done) return abort();
    this.written = true;
    this.plan.onWrite();
  }

  onHeaders(status: number, raw: Buffer[], _resume: () => void, statusText: string): boolean {
    if (status < 200 || this.done) return true;
    const { recorder, maxBodyBytes } = this.plan;
    const headers: Header[] = [];
    for (let index = 0; index < raw.length; index += 2)
      headers.push([String(raw[index]), String(raw[index + 1]).trim()]);
    this.head = { status, headers };
    recorder?.responded(status, statusText, headers);

    const codings = headerValues(headers, 'content-encoding');
    if (status < 300) {
      this.reader = new BodyReader(codings, maxBodyBytes, (body) => {
        recorder?.read(body);
        this.respond(body);
      });
      return true;
    }
    this.decidedAt = this.clock.now();
    this.cancelTimer();
    const drainTimer = setTimeout(() => this.respond(null), DRAIN_MS);
    this.cancelTimer = () => clearTimeout(drainTimer);
    if (recorder) {
      this.reader = new BodyReader(codings, TRACED_ERROR_BODY_BYTES, (body) => {
        recorder.read(body);
        this.reader = null;
        if (this.complete) this.respond(null);
      });
    }
    return true;
  }

  onData(chunk: Buffer): boolean {
    this.reader?.write(chunk);
    if (this.decidedAt !== null && (this.drained += chunk.length) > DRAIN_BYTES) this.respond(null);
    return true;
  }

  onComplete(): void {
    this.complete = true;
    if (this.reader) this.reader.end();
    else this.respond(null);
  }

  onError(error: Error): void {
    // A whole body may still be in the decoder.
    if (this.complete) return;
    if (this.decidedAt !== null) return this.respond(null);
    this.fail({
      outcome: 'network-error',
      detail: faultOf(error, this.head !== null),
      message: messageOf(error),
      code: codeOf(error),
    });
  }

  private respond(body: Body | null): void {
    if (!this.head) return;
    const ms = (this.decidedAt ?? this.clock.now()) - this.startedAt;
    this.finish({
      kind: 'response',
      response: { status: this.head.status, headers: this.head.headers, body },
      ms,
      complete: this.complete,
    });
  }

  private fail(failure: Failure): void {
    this.finish({ kind: 'failure', failure, written: this.written });
  }

  private finish(end: ExchangeEnd): void {
    if (this.done) return;
    this.done = true;
    this.cancelTimer();
    this.reader?.cut();
    this.onEnd(end);
  }
}

function faultOf(error: Error, isInBody: boolean): NetworkFault {
  const code = codeOf(error);
  if (code.startsWith('ERR_SSL_') || code === 'EPROTO') return 'tls';
  if (code === 'UND_ERR_SOCKET') return error.message.startsWith('bad ') ? 'protocol' : 'reset';
  // A body that ends short of its length, or of its last chunk, is a connection closed early.
  if (
    isInBody &&
    (code === 'UND_ERR_RES_CONTENT_LENGTH_MISMATCH' || error.message.includes('Invalid EOF state'))
  )
    return 'reset';
  return /^E[A-Z]+$/.test(code) ? 'reset' : 'protocol';
}
