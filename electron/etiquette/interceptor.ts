import type { IncomingMessage } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { headerValues, type Header } from '../../shared/probes/trace';
import { normaliseName } from '../base/names';
import { readWithin } from '../base/files';
import { pairsOf } from '../net/http/reply-parser';
import type { Forwarder } from './forwarder';
import { changesState } from './governor';
import { isGovernable } from './publisher-policy';
import type { PageSources } from './tabs';
import { MAX_BODY_BYTES, signalsOf, type Delivery, type Reply } from './upstream';

/** Marks a response that is Canvass's own. A site's reply never reaches the browser with it. */
export const REFUSAL_HEADER = 'canvass-refused';

/** How long the end of a visit waits for responses that are on their way. */
const LAST_RESPONSES_MS = 3_000;
/** Those of the connection, and those that only the governor may set. */
const NOT_FORWARDED =
  /^(host|connection|keep-alive|proxy-.*|transfer-encoding|content-length|upgrade|user-agent|accept-encoding|signature.*|acting-for|agentid|agent-report)$/i;
/** Those of the connection, and those that would have the browser send reports or seek other routes. */
const NOT_RETURNED =
  /^(connection|keep-alive|transfer-encoding|trailer|content-length|alt-svc|nel|report-to|reporting-endpoints)$/i;
/** A service worker would download the site's images and other files for later. */
const NOT_TEXT = /^(image|font|audio|video|track|serviceworker)$/;
const NO_PICTURES: Header = [
  'Content-Security-Policy',
  "img-src 'none'; media-src 'none'; object-src 'none'",
];
const EMPTY = { headers: [], body: Buffer.alloc(0) };
const OWN_TEXT: Header[] = [
  ['Content-Type', 'text/plain; charset=utf-8'],
  ['X-Content-Type-Options', 'nosniff'],
  ['Cache-Control', 'no-store'],
];

interface InterceptorOptions {
  isTextOnly: boolean;
  /** For a client that reads pages by itself: what a page's own headers keep from AI never reaches the tab. */
  withholdsPages: boolean;
}

/** Takes each request that the browser makes, has it forwarded, and hands back the response. */
export class Interceptor {
  /** The requests that are being carried. */
  private readonly open = new Set<IncomingMessage>();
  refusedActions = 0;

  constructor(
    private readonly forwarder: Forwarder,
    private readonly sources: PageSources,
    private readonly options: InterceptorOptions,
  ) {}

  /** An event stream never ends, and so a page is complete without it. */
  get isPageLoading(): boolean {
    return [...this.open].some(({ headers }) => headers.accept !== 'text/event-stream');
  }

  async handle(request: IncomingMessage): Promise<void> {
    // No page asked for these: the browser's services, and its hunt for an icon.
    if (request.headers['sec-fetch-site'] === 'none' && destinationOf(request) === 'empty')
      return breakOff(request);
    if (request.url === '/favicon.ico' && destinationOf(request) === 'image')
      return respond(request, { ...EMPTY, status: 204, statusText: 'No Content' });
    if (this.options.isTextOnly && NOT_TEXT.test(destinationOf(request)))
      return explainRefusal(request, 'This visit reads only text.');
    this.open.add(request);
    try {
      await this.answer(request);
    } catch {
      breakOff(request);
    } finally {
      this.open.delete(request);
    }
  }

  /** What is still on the wire belongs in the log. */
  async close(): Promise<void> {
    for (const deadline = performance.now() + LAST_RESPONSES_MS; this.open.size > 0; await sleep(25))
      if (performance.now() > deadline) this.forwarder.cutShort();
  }

  private async answer(request: IncomingMessage): Promise<void> {
    const { method = 'GET', url: target = '', headers } = request;
    const url = new URL(target.startsWith('/') ? `https://${headers.host}${target}` : target);
    const secure = this.upgradeOf(request, url);
    if (secure) {
      const reason = 'Plain HTTP is not used, so the same address is tried with HTTPS.';
      this.forwarder.refuse(method, url.href, reason);
      return respond(request, { ...EMPTY, status: 307, statusText: 'Use HTTPS' }, [['Location', secure]]);
    }
    const delivery = await this.carry(request, new URL(url));
    if (isNavigation(request)) this.sources.note(method, url, delivery);
    if (delivery.kind === 'failed') return breakOff(request);
    if (delivery.kind === 'answered') return this.passOnWhatIsAllowed(request, delivery.reply);
    if (changesState(method)) this.refusedActions++;
    explainRefusal(request, delivery.reason);
  }

  /** As browsers do, unless the HTTPS address is what led to plain HTTP. */
  private upgradeOf(request: IncomingMessage, url: URL): string | null {
    if (url.protocol !== 'http:' || url.port !== '' || request.method !== 'GET' || !isNavigation(request))
      return null;
    const secure = url.href.replace('http:', 'https:');
    const source = this.sources.of(secure);
    return source?.kind === 'answered' && source.redirectsToHttp ? null : secure;
  }

  private async carry(request: IncomingMessage, url: URL): Promise<Delivery> {
    const { method = 'GET', headers, socket } = request;
    url.hostname = normaliseName(url.hostname);
    const abandoning = new AbortController();
    const { signal: abandoned } = abandoning;
    socket.once('close', () => abandoning.abort());
    const refuse = (reason: string): Delivery => this.forwarder.refuse(method, url.href, reason);
    if (url.protocol === 'http:') return refuse('It is a plain HTTP address, and only HTTPS is used.');
    if (!isGovernable(url)) return refuse('Only public host names on port 443 are visited.');
    if (headers['sec-purpose'] ?? headers.purpose) return refuse('Prefetching is blocked.');
    const body = await readWithin(request, MAX_BODY_BYTES);
    if (!body) return refuse('Its body is over 32 MiB.');

    // A page can send the browser anywhere. Only the visit's own navigations, and its clicks, say whom it acts for.
    const isVisitsOwn = headers['sec-fetch-site'] === 'none' || headers['sec-fetch-user'] === '?1';
    if (destinationOf(request) === 'document' && isVisitsOwn) this.forwarder.navigatedTo.add(url.origin);
    const forwarded = pairsOf(request.rawHeaders).filter(([name]) => !NOT_FORWARDED.test(name));
    if (body.length > 0 || 'content-length' in headers)
      forwarded.push(['Content-Length', String(body.length)]);
    return this.forwarder.deliver({ method, url, headers: forwarded, body, isPolicyFile: false, abandoned });
  }

  /** Content that is not for AI never reaches the page, so it cannot end up in its text or its picture. */
  private passOnWhatIsAllowed(request: IncomingMessage, reply: Reply): void {
    const destination = destinationOf(request);
    if (destination === 'document' && !this.options.withholdsPages) return respond(request, reply);
    const signals = signalsOf(reply.headers);
    if (signals.includes('noai') && !/script|style|font|worker/.test(destination))
      return passOnWithoutContent(request, reply, 'noai');
    if (!signals.includes('noimageai')) return respond(request, reply);
    if (/image|video|object|embed/.test(destination))
      return passOnWithoutContent(request, reply, 'noimageai');
    respond(request, reply, [NO_PICTURES]);
  }
}

const destinationOf = ({ headers }: IncomingMessage): string => String(headers['sec-fetch-dest']);

/** Over plain HTTP, a browser sends no Sec-Fetch headers. */
function isNavigation({ headers }: IncomingMessage): boolean {
  return headers['sec-fetch-mode'] === 'navigate' || headers['upgrade-insecure-requests'] === '1';
}

/** Node's own writer refuses headers that browsers accept. So they go out as the bytes that came in. */
function respond({ method, socket }: IncomingMessage, reply: Reply, added: Header[] = []): void {
  const { status, statusText, body } = reply;
  const [length] = method === 'HEAD' ? headerValues(reply.headers, 'content-length') : [String(body.length)];
  const isReturned = ([name]: Header): boolean =>
    !NOT_RETURNED.test(name) && name.toLowerCase() !== REFUSAL_HEADER;
  const headers = [...reply.headers.filter(isReturned), ...added];
  if (length !== undefined) headers.push(['Content-Length', length]);
  const lines = headers.map(([name, value]) => `${name}: ${value}\r\n`).join('');
  // A browser repeats by itself a request that fails on a reused connection, so none is reused.
  const head = `HTTP/1.1 ${status} ${statusText}\r\n${lines}Connection: close\r\n\r\n`;
  socket.end(Buffer.concat([Buffer.from(head, 'latin1'), body]));
}

/** Tells whoever drives the browser that this was Canvass's decision, and not the site's. */
function explainRefusal(request: IncomingMessage, reason: string): void {
  const body = Buffer.from(`Refused by Canvass, not by the site. ${reason}\n`);
  const reply = { status: 403, statusText: 'Refused by Canvass', headers: OWN_TEXT, body };
  respond(request, reply, [[REFUSAL_HEADER, '?1']]);
}

/** The status, the cookies and any redirect stay, so that a client does not take it for a request to send again. */
function passOnWithoutContent(request: IncomingMessage, reply: Reply, mark: string): void {
  const body = Buffer.from(
    `The site answered, but Canvass has withheld the content, which is marked ${mark}.\n`,
  );
  const headers = reply.headers.filter(([name]) => /^(set-cookie|location|access-control-.*)$/i.test(name));
  respond(request, { ...reply, headers, body }, OWN_TEXT);
}

/** A network error. A browser asks again when a connection closes in silence, but not when a head breaks off. */
function breakOff({ socket }: IncomingMessage): void {
  socket.end('HTTP/1.1 502 Not Delivered\r\n');
}
