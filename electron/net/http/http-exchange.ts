import { codeOf, messageOf } from '../../../shared/basics/errors';
import type { NetworkFault } from '../../../shared/census/outcomes';
import { headerValues, type Failure, type Header } from '../../../shared/probes/trace';
import type { AwakeClock } from '../awake-clock';
import { isTlsError } from '../tls/connect';
import { BodyReader, type Body } from './body-reader';
import { ReplyParser, decodedHeader, type ReplyHead, type ReplyListener } from './reply-parser';
import type { RequestRecorder } from '../trace-recorder';
import { type CdnSigns, cdnSignsIn, MARKED_BODY_LENGTH } from '../../../shared/census/cdns';

export interface HttpResponse {
  status: number;
  headers: Header[];
  /** Present exactly when the status is 2xx, or the reply is relayed. */
  body: Body | null;
}

export interface ExchangePlan {
  limitMs: number;
  maxBodyBytes: number;
  recorder?: RequestRecorder;
  /** For a reply that is passed on. It is told the head, and the reply is read whatever its status, and not decoded. */
  relay?: (head: ReplyHead) => void;
}

export type ExchangeEnd =
  /** `ms` is the site's time, and leaves out the draining of a body that was not needed. */
  { kind: 'response'; response: HttpResponse; ms: number } | { kind: 'failure'; failure: Failure };

const DRAIN_MS = 250;
const DRAIN_BYTES = 512 * 1024;
const TRACED_ERROR_BODY_BYTES = 16 * 1024;

/** Receives one response, within a time limit and a size limit. */
export class HttpExchange implements ReplyListener {
  hasHeard = false;
  private readonly parser: ReplyParser;
  private readonly startedAt: number;
  private cancelTimer: () => void;
  private head: ReplyHead | null = null;
  private reader: BodyReader | null = null;
  /** The site's time, once a status outside 2xx or the last byte has decided it. */
  private ms: number | null = null;
  private drained = 0;
  private done = false;

  constructor(
    method: string,
    private readonly plan: ExchangePlan,
    private readonly clock: AwakeClock,
    private readonly onEnd: (end: ExchangeEnd) => void,
  ) {
    this.parser = new ReplyParser(this, method);
    this.startedAt = clock.now();
    this.cancelTimer = clock.after(plan.limitMs, () => {
      const detail = this.head ? 'body' : 'response';
      const message = this.head ? 'The body did not finish in time.' : 'No response came in time.';
      this.finish({ kind: 'failure', failure: { outcome: 'timeout', detail, message } });
    });
  }

  /** Whether the whole reply has come, and left the connection fit for another. */
  get leftConnectionFree(): boolean {
    return this.parser.isComplete && this.parser.isReusable;
  }

  /** Bytes after the reply only spoil the connection. */
  received(chunk: Buffer): void {
    this.hasHeard = true;
    const error = this.parser.feed(chunk);
    if (this.parser.isComplete) this.completed();
    else if (error) this.failed('protocol', error);
  }

  /** The connection has ended: in good order if there is no error, which completes a body that has no length. */
  closed(error?: Error): void {
    if (!error) this.parser.finish();
    if (this.parser.isComplete) return this.completed();
    this.failed(isTlsError(error) ? 'tls' : 'reset', error ?? new Error('The server closed the connection.'));
  }

  onHead(asSent: ReplyHead): void {
    const { recorder, relay, maxBodyBytes } = this.plan;
    const head = relay ? asSent : { ...asSent, headers: asSent.headers.map(decodedHeader) };
    this.head = head;
    relay?.(head);
    recorder?.note({ response: head });
    recorder?.enter('body');

    const codings = relay ? [] : headerValues(head.headers, 'content-encoding');
    if (!this.isDecidedByStatus()) {
      this.reader = new BodyReader(codings, maxBodyBytes, (body) => {
        recorder?.read(body);
        this.respond(body);
      });
      return;
    }
    this.stopClock();
    this.cancelTimer = this.clock.after(DRAIN_MS, () => this.respond(null));
    if (!recorder) return;
    this.reader = new BodyReader(codings, TRACED_ERROR_BODY_BYTES, (body) => {
      recorder.read(body);
      this.reader = null;
      if (this.parser.isComplete) this.respond(null);
    });
  }

  onBody(chunk: Buffer): void {
    this.reader?.write(chunk);
    if (this.isDecidedByStatus() && (this.drained += chunk.length) > DRAIN_BYTES) this.respond(null);
  }

  private isDecidedByStatus(): boolean {
    return this.head !== null && this.head.status >= 300 && !this.plan.relay;
  }

  private stopClock(): number {
    if (this.ms === null) this.cancelTimer();
    return (this.ms ??= this.clock.waitedSince(this.startedAt));
  }

  private completed(): void {
    this.stopClock();
    if (this.reader) this.reader.end();
    else this.respond(null);
  }

  private failed(detail: NetworkFault, error: Error): void {
    if (this.isDecidedByStatus()) return this.respond(null);
    this.finish({
      kind: 'failure',
      failure: { outcome: 'network-error', detail, message: messageOf(error), code: codeOf(error) },
    });
  }

  private respond(body: Body | null): void {
    if (!this.head) return;
    const { status, headers } = this.head;
    this.finish({ kind: 'response', response: { status, headers, body }, ms: this.stopClock() });
  }

  private finish(end: ExchangeEnd): void {
    if (this.done) return;
    this.done = true;
    this.cancelTimer();
    this.reader?.cut();
    this.onEnd(end);
  }
}

export function signsIn({ headers, body }: HttpResponse): CdnSigns {
  return cdnSignsIn(headers, body?.bytes.toString('latin1', 0, MARKED_BODY_LENGTH));
}
