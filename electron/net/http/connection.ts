import { validateHeaderValue } from 'node:http';
import type { Socket } from 'node:net';
import type { Header } from '../../../shared/probes/trace';
import { headerValues } from '../../../shared/probes/trace';
import type { AwakeClock } from '../awake-clock';
import type { Interfaces } from '../interfaces';
import type { AddressHistory } from './address-history';
import { HttpExchange, type ExchangeEnd, type ExchangePlan } from './http-exchange';

export interface HttpRequest {
  method: string;
  path: string;
  /** All but the host. */
  headers: Header[];
  body?: Buffer;
}

interface ConnectionParts {
  clock: AwakeClock;
  history: AddressHistory;
  interfaces: Interfaces;
}

/** HTTP/1.1 over one socket, one request at a time. It never sends anything again. */
export class HttpConnection {
  /** When it was last known to work. */
  idleSince: number;
  /** Of HTTP, with headers and before decompression. */
  bytesReceived = 0;
  private readonly localAddress: string | undefined;
  /** Set if the connection had served a request, and ended without a byte for the next. */
  private silentEnd: SilentEnd | null = null;
  private exchange: HttpExchange | null = null;
  private hasServed = false;
  private writtenAt = 0;
  private readLateMs = 0;
  private toldTimeoutMs = Infinity;

  constructor(
    private readonly host: string,
    readonly address: string,
    private readonly socket: Socket,
    private readonly parts: ConnectionParts,
  ) {
    this.idleSince = this.now();
    this.localAddress = socket.localAddress;
    socket.on('data', (chunk: Buffer) => this.received(chunk));
    socket.on('error', (error: Error) => this.ended(error));
    socket.on('end', () => this.ended());
  }

  /** Whether a request can be written now, and would arrive before the timeout that the server has told or shown. */
  get isUsable(): boolean {
    const { address } = this;
    const { history } = this.parts;
    const shownMs = timeoutShownBy(history.idleCloseMs(address), history.leastRoundTrip(address));
    const timeoutMs = Math.min(this.toldTimeoutMs, shownMs);
    return (
      !this.socket.destroyed && !outlivesTimeout(this.idleMs(), history.quickestRoundTrip(address), timeoutMs)
    );
  }

  /** Whether this machine has lost the address that it connected from, as in a change of Wi-Fi. */
  isStranded(): boolean {
    return this.localAddress !== undefined && !this.parts.interfaces.has(this.localAddress);
  }

  /** Whether its last request crossed the server's close on the wire, and so was never served. */
  wasCrossed(): boolean {
    return (
      this.silentEnd !== null &&
      crossedRequest(this.silentEnd, this.parts.history.leastRoundTrip(this.address))
    );
  }

  /** How long the next request should wait for a close that is likely to be on its way. */
  unsafeForMs(): number {
    if (!this.hasServed) return 0;
    // The server's timer began when it sent the reply, which we may have been late to read.
    const leadMs =
      this.parts.history.quickestRoundTrip(this.address) + this.readLateMs + this.parts.clock.lagMs();
    return waitForLikelyClose(this.idleMs(), leadMs, Math.random());
  }

  get(path: string, headers: Header[], plan: ExchangePlan): Promise<ExchangeEnd> {
    return this.send({ method: 'GET', path, headers: [['connection', 'keep-alive'], ...headers] }, plan);
  }

  /** The request is written before this returns. */
  async send({ method, path, headers, body }: HttpRequest, plan: ExchangePlan): Promise<ExchangeEnd> {
    const sent: Header[] = [['host', this.host], ...headers];
    for (const [name, value] of sent) validateHeaderValue(name, value);
    const lines = sent.map(([name, value]) => `${name}: ${value}\r\n`).join('');
    const end = await new Promise<ExchangeEnd>((resolve) => {
      this.exchange = new HttpExchange(method, plan, this.parts.clock, resolve);
      this.socket.write(`${method} ${path} HTTP/1.1\r\n${lines}\r\n`, 'latin1');
      if (body?.length) this.socket.write(body);
      this.writtenAt = this.now();
      plan.recorder?.note({ requestHeaders: sent, address: this.address, reusedConnection: this.hasServed });
    });
    if (end.kind === 'failure' || !this.exchange?.leftConnectionFree) this.close();
    else this.toldTimeoutMs = timeoutToldBy(end.response.headers);
    this.exchange = null;
    this.hasServed = true;
    this.idleSince = this.now();
    this.readLateMs = this.parts.clock.lagMs();
    await afterIo();
    return end;
  }

  close(): void {
    this.socket.destroy();
  }

  /** Ends the open request as a failure. */
  abort(): void {
    this.ended(new Error('The request was cancelled.'));
  }

  /** Closes it in good order, for a handshake that is all that was wanted. */
  hangUp(): void {
    this.socket.end(() => this.close());
  }

  private now(): number {
    return this.parts.clock.real.now();
  }

  private idleMs(): number {
    return this.now() - this.idleSince;
  }

  private received(chunk: Buffer): void {
    this.bytesReceived += chunk.length;
    // Bytes that nobody asked for would be taken for the next reply.
    if (!this.exchange) return this.close();
    if (!this.exchange.hasHeard) this.parts.history.answered(this.address, this.now() - this.writtenAt);
    this.exchange.received(chunk);
  }

  private ended(error?: Error): void {
    if (this.hasServed && this.exchange?.hasHeard === false)
      this.silentEnd ??= {
        idleMs: this.writtenAt - this.idleSince,
        afterWriteMs: this.now() - this.writtenAt,
      };
    const wasIdle = this.hasServed && (!this.exchange || this.wasCrossed());
    if (wasIdle && this.idleMs() > LEAST_IDLE_MS) this.parts.history.closedIdle(this.address, this.idleMs());
    this.exchange?.closed(error);
    this.close();
  }
}

let waited: Promise<void> | null = null;

/**
 * Resolves once the event loop has served every socket that is ready. All waiting callers continue together, and the same
 * code run many times in a row takes less CPU than it does between handshakes, which empty the caches.
 */
function afterIo(): Promise<void> {
  return (waited ??= new Promise((resolve) =>
    setImmediate(() => {
      waited = null;
      resolve();
    }),
  ));
}

// A server closes an idle connection when it likes, and a request can cross that close on the wire.

/** For a server's timer that runs a little early or late. */
const MARGIN_MS = 100;
/** A server with a coarse tick closes many at once. Requests that are spread out do not all meet that moment. */
const SPREAD_MS = 200;
/** A server that closes after each reply without saying so does it within this time. */
const JUST_ANSWERED_MS = 10;
const LONGEST_LEAD_MS = 600;
const LEAST_IDLE_MS = 250;
/** On a shorter path, the two ends' own work hides the round trip. */
const SHORTEST_ROUND_TRIP_MS = 20;

/**
 * How long to hold back a request, so as not to write it while a close is likely to be on its way. Idle
 * timeouts are whole seconds, and a request written less than `leadMs` before one is full arrives too late.
 * `jitter` is a random number below 1.
 */
export function waitForLikelyClose(idleMs: number, leadMs: number, jitter: number): number {
  if (idleMs < JUST_ANSWERED_MS) return JUST_ANSWERED_MS - idleMs;
  const timeoutMs = Math.max(1, Math.ceil((idleMs - MARGIN_MS) / 1000)) * 1000;
  const isLikely = idleMs > timeoutMs - Math.min(leadMs, LONGEST_LEAD_MS) - MARGIN_MS;
  return isLikely ? timeoutMs + MARGIN_MS + jitter * SPREAD_MS - idleMs : 0;
}

/** Whether a request would reach the server too near its idle timeout. */
function outlivesTimeout(idleMs: number, roundTripMs: number, timeoutMs: number): boolean {
  return idleMs + roundTripMs + MARGIN_MS > timeoutMs;
}

/**
 * The timeout that a reply's headers give. lighttpd gives none, and sweeps on a tick of its own, even past
 * requests that it has yet to read. No moment after its shortest setting can be known to be safe.
 */
export function timeoutToldBy(headers: readonly Header[]): number {
  const seconds = /\btimeout=(\d+)/i.exec(headerValues(headers, 'keep-alive').join())?.[1];
  const sweeps = headerValues(headers, 'server').some((server) => server.startsWith('lighttpd'));
  return Number(seconds ?? (sweeps ? 1 : Infinity)) * 1000;
}

/** The timeout behind a close that was seen, since a server with a coarse tick closes up to a second after it. */
export function timeoutShownBy(closedAfterMs: number, leastRoundTripMs: number): number {
  const seconds = Math.floor((closedAfterMs + MARGIN_MS) / 1000);
  // On a very short path, a crossing is too rare to be worth a second handshake.
  return seconds > 0 && leastRoundTripMs >= SHORTEST_ROUND_TRIP_MS ? seconds * 1000 : Infinity;
}

/** A used connection's end, with no byte of a reply. */
export interface SilentEnd {
  idleMs: number;
  afterWriteMs: number;
}

/** Whether the close had left before the request could arrive. `leastRoundTripMs` must not be too high. */
export function crossedRequest({ idleMs, afterWriteMs }: SilentEnd, leastRoundTripMs: number): boolean {
  return (
    idleMs >= LEAST_IDLE_MS && leastRoundTripMs >= SHORTEST_ROUND_TRIP_MS && afterWriteMs < leastRoundTripMs
  );
}
