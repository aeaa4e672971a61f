import type { TLSSocket } from 'node:tls';
// The package's index would also load fetch, WebSocket and the mocks, which doubles the start-up time.
import Client from 'undici/lib/dispatcher/client.js';
import type { Header } from '../../shared/trace';
import type { AwakeClock } from './awake-clock';
import { HttpExchange, type ExchangeEnd, type ExchangePlan } from './http-exchange';

const MAX_HEADER_BYTES = 128 * 1024;

/** HTTP/1.1 over one socket. undici is never given a second, so it cannot send anything again. */
export class Connection {
  /** On the scale of `performance.now()`. */
  idleSince = performance.now();
  readonly localAddress: string | undefined;
  private readonly client: Client;
  /** It hears of a socket's error first: undici takes a reset for the end of a body that has no length. */
  private exchange: HttpExchange | null = null;

  constructor(
    private readonly host: string,
    private readonly socket: TLSSocket,
    private readonly clock: AwakeClock,
  ) {
    this.localAddress = socket.localAddress;
    socket.once('error', (error: Error) => this.exchange?.onError(error));
    let handedOver = false;
    this.client = new Client(`https://${host}`, {
      connect: (_options, callback) => {
        const usable = !handedOver && !socket.destroyed;
        handedOver = true;
        // undici expects the answer after its call has returned.
        queueMicrotask(() => {
          if (usable) callback(null, socket);
          else
            callback(
              Object.assign(new Error('The server closed the connection.'), { code: 'ECONNRESET' }),
              null,
            );
        });
      },
      maxHeaderSize: MAX_HEADER_BYTES + 1,
      // The step's own deadline is the only one.
      headersTimeout: 0,
      bodyTimeout: 0,
      keepAliveTimeout: 60_000,
      keepAliveTimeoutThreshold: 500,
    });
  }

  get isOpen(): boolean {
    return !this.socket.destroyed && this.socket.writable;
  }

  get address(): string {
    return this.socket.remoteAddress ?? '';
  }

  async get(path: string, headers: Header[], plan: ExchangePlan): Promise<ExchangeEnd> {
    const end = await new Promise<ExchangeEnd>((resolve) => {
      this.exchange = new HttpExchange(plan, this.clock, resolve);
      this.client.dispatch({ method: 'GET', path, headers: headers.flat() }, this.exchange);
    });
    this.idleSince = performance.now();
    if (end.kind === 'failure' || !end.complete) this.close();
    return end;
  }

  /** The headers that go out for a request, with the two that undici adds. */
  wireHeaders(headers: Header[]): Header[] {
    return [['host', this.host], ['connection', 'keep-alive'], ...headers];
  }

  close(): void {
    if (!this.client.destroyed) this.client.destroy(CLOSED, () => undefined);
    this.socket.destroy();
  }
}

/** Made once: undici would otherwise build an error, stack and all, for every connection. */
const CLOSED = new Error('The connection was closed.');
