import type { IncomingMessage, ServerResponse } from 'node:http';
import { getOrInsert } from '../../shared/basics/collections';
import type { Header } from '../../shared/probes/trace';
import { normaliseName } from '../base/names';
import { readWithin } from '../base/read-within';
import type { Forwarder, Delivery } from './forwarder';
import { isGovernable, readPolicy } from './publisher-policy';
import { pairsOf, signalsOf, type Signals } from './upstream';
import type { VisitLedger } from './visit-ledger';

const MAX_REQUEST_BYTES = 32 * 1024 * 1024;
/** Those of the connection, and those that only the governor may set. */
const NOT_FORWARDED =
  /^(host|connection|keep-alive|proxy-.*|transfer-encoding|upgrade|user-agent|accept-encoding|signature.*|acting-for|agentid)$/i;
/** The last four would have the browser send reports, or seek other routes. */
const NOT_RETURNED = /^(connection|keep-alive|transfer-encoding|alt-svc|nel|report-to|reporting-endpoints)$/i;
const ACCEPT_ENCODING: Header = ['Accept-Encoding', 'gzip, deflate, br'];

/** Takes each request that the browser makes, has the origin's policy read first, and hands back the response. */
export class Interceptor {
  /** Requests that the browser is waiting on. */
  pending = 0;
  /** How the latest top-level navigation ended. */
  lastDocument: Delivery | null = null;
  /** The signals of each top-level page, by URL. */
  readonly pageSignals = new Map<string, Signals>();
  hasUnkeepableFrame = false;
  private readonly policies = new Map<string, Promise<Delivery | null>>();
  /** By URL: one origin's policy file often redirects to another's. */
  private readonly policyFiles = new Map<string, Promise<Delivery>>();
  private readonly navigatedTo = new Set<string>();

  constructor(
    private readonly forwarder: Forwarder,
    private readonly ledger: VisitLedger,
    private readonly agentName: string,
    private readonly agreedRates: Readonly<Record<string, number>>,
  ) {}

  async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    this.pending++;
    try {
      const delivery = await this.carry(request, () => response.destroyed || request.socket.destroyed);
      const destination = request.headers['sec-fetch-dest'];
      if (destination === 'document') this.lastDocument = delivery;
      if (delivery?.kind !== 'answered') return fail(request);
      const { status, headers, body } = delivery.reply;
      const signals = signalsOf(headers);
      if (destination === 'document')
        this.pageSignals.set(`https://${request.headers.host}${request.url}`, signals);
      else if (isWithheld(String(destination), signals)) return fail(request);
      this.hasUnkeepableFrame ||= signals.noStore && /frame/.test(String(destination));
      // A browser repeats by itself a request that fails on a reused connection, so none is reused.
      response
        .writeHead(
          status,
          [...headers.filter(([name]) => !NOT_RETURNED.test(name)), ['Connection', 'close']].flat(),
        )
        .end(body);
    } catch {
      fail(request);
    } finally {
      this.pending--;
    }
  }

  private async carry(request: IncomingMessage, isAbandoned: () => boolean): Promise<Delivery | null> {
    const { method = 'GET', headers } = request;
    const url = new URL(`https://${headers.host}${request.url}`);
    url.hostname = normaliseName(url.hostname);
    if (isBrowsersOwn(request)) return null;
    if (!isGovernable(url))
      return this.forwarder.refuse(method, url.href, 'Only public host names on port 443 are visited.');
    if (headers['sec-purpose'] ?? headers.purpose)
      return this.forwarder.refuse(method, url.href, 'Prefetching is blocked.');
    const body = await readWithin(request, MAX_REQUEST_BYTES);
    if (!body) return this.forwarder.refuse(method, url.href, 'Its body is over 32 MiB.');

    // A page can send the browser anywhere. Only the visit's own navigations, and its clicks, say whom it acts for.
    const isVisitsOwn = headers['sec-fetch-site'] === 'none' || headers['sec-fetch-user'] === '?1';
    if (headers['sec-fetch-dest'] === 'document' && isVisitsOwn) this.navigatedTo.add(url.origin);
    const unread = this.forwarder.isOptedOut(url) ? null : await this.policyOf(url);
    if (unread && unread.kind !== 'answered') {
      this.forwarder.refuse(method, url.href, unread.reason);
      return unread;
    }
    const forwarded = [
      ...pairsOf(request.rawHeaders).filter(([name]) => !NOT_FORWARDED.test(name)),
      ACCEPT_ENCODING,
    ];
    return this.forwarder.deliver({
      method,
      url,
      headers: forwarded,
      body,
      isPolicyFile: false,
      withProvenance: this.navigatedTo.has(url.origin),
      isAbandoned,
    });
  }

  /** Resolves with null once the policy is in the ledger, or with why it could not be read. */
  private policyOf({ origin, hostname }: URL): Promise<Delivery | null> {
    return getOrInsert(this.policies, origin, async () => {
      const account = this.ledger.account(origin);
      account.agreedPerSecond = this.agreedRates[hostname] ?? null;
      const policy = await readPolicy(origin, this.agentName, (url) => this.policyFile(url));
      if ('reason' in policy) return policy;
      account.policy = policy;
      return null;
    });
  }

  private policyFile(url: URL): Promise<Delivery> {
    return getOrInsert(this.policyFiles, url.href, () =>
      this.forwarder.deliver({
        method: 'GET',
        url,
        headers: [['Accept', 'text/plain, */*;q=0.1'], ACCEPT_ENCODING],
        body: Buffer.alloc(0),
        isPolicyFile: true,
        withProvenance: this.navigatedTo.has(url.origin),
        isAbandoned: () => false,
      }),
    );
  }
}

/** A browser asks again when a connection that it had opened ahead closes in silence, but not when a head breaks off. */
function fail({ socket }: IncomingMessage): void {
  socket.end('HTTP/1.1 502 Not Delivered\r\n');
}

/** What no page asked for: the browser's services, and its hunt for an icon. */
function isBrowsersOwn({ headers, url }: IncomingMessage): boolean {
  const destination = headers['sec-fetch-dest'];
  return (
    (headers['sec-fetch-site'] === 'none' && destination === 'empty') ||
    (url === '/favicon.ico' && destination === 'image')
  );
}

/** Content that is not for AI never reaches the page, so it cannot end up in its text or its picture. */
function isWithheld(destination: string, { noAi, noImageAi }: Signals): boolean {
  const isCode = /script|style|font|worker/.test(destination);
  return (noAi && !isCode) || (noImageAi && /image|video|frame|object|embed/.test(destination));
}
