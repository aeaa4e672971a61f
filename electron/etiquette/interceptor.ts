import type { IncomingMessage } from 'node:http';
import type { Header } from '../../shared/probes/trace';
import { normaliseName } from '../base/names';
import { readWithin } from '../base/read-within';
import { pairsOf } from '../net/http/reply-parser';
import {
  answerWithNothing,
  breakOff,
  explainRefusal,
  passOn,
  passOnWithoutContent,
  redirect,
} from './browser-replies';
import type { Delivery, Forwarder } from './forwarder';
import { changesState } from './governor';
import { PageSources } from './page-sources';
import { isGovernable, type PolicyReader } from './publisher-policy';
import { MAX_BODY_BYTES, signalsOf, type Reply } from './upstream';

/** Those of the connection, and those that only the governor may set. */
const NOT_FORWARDED =
  /^(host|connection|keep-alive|proxy-.*|transfer-encoding|content-length|upgrade|user-agent|accept-encoding|signature.*|acting-for|agentid|agent-report)$/i;
/** A service worker would download the site's images and other files for later. */
const NOT_TEXT = /^(image|font|audio|video|track|serviceworker)$/;
const NO_PICTURES: Header = [
  'Content-Security-Policy',
  "img-src 'none'; media-src 'none'; object-src 'none'",
];

export interface InterceptorOptions {
  isTextOnly: boolean;
  /** For a client that reads pages by itself: what a page's own headers keep from AI never reaches the tab. */
  withholdsPages: boolean;
}

/** Takes each request that the browser makes, has the origin's policy read first, and hands back the response. */
export class Interceptor {
  /** The requests that are being carried. */
  readonly open = new Set<IncomingMessage>();
  readonly sources = new PageSources();
  refusedActions = 0;
  private readonly navigatedTo = new Set<string>();

  constructor(
    private readonly forwarder: Forwarder,
    private readonly policies: PolicyReader,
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
      return answerWithNothing(request);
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

  private async answer(request: IncomingMessage): Promise<void> {
    const { method = 'GET', url: target = '', headers } = request;
    const url = new URL(target.startsWith('/') ? `https://${headers.host}${target}` : target);
    const secure = this.upgradeOf(request, url);
    if (secure) {
      this.forwarder.refuse(
        method,
        url.href,
        'Plain HTTP is not used, so the same address is tried with HTTPS.',
      );
      return redirect(request, secure);
    }
    const delivery = await this.carry(request, new URL(url));
    if (isNavigation(request)) this.sources.note(method, url, delivery);
    if (delivery.kind === 'failed') return breakOff(request);
    if (delivery.kind === 'refused') return explainRefusal(request, delivery.reason);
    this.passOnWhatIsAllowed(request, delivery.reply);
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
    const abandoned = new AbortController();
    socket.once('close', () => abandoned.abort());
    const refuse = (reason: string): Delivery => this.forwarder.refuse(method, url.href, reason);
    if (url.protocol === 'http:') return refuse('It is a plain HTTP address, and only HTTPS is used.');
    if (!isGovernable(url)) return refuse('Only public host names on port 443 are visited.');
    if (headers['sec-purpose'] ?? headers.purpose) return refuse('Prefetching is blocked.');
    const body = await readWithin(request, MAX_BODY_BYTES);
    if (!body) return refuse('Its body is over 32 MiB.');

    // A page can send the browser anywhere. Only the visit's own navigations, and its clicks, say whom it acts for.
    const isVisitsOwn = headers['sec-fetch-site'] === 'none' || headers['sec-fetch-user'] === '?1';
    if (destinationOf(request) === 'document' && isVisitsOwn) this.navigatedTo.add(url.origin);
    const isNavigatedTo = ({ origin }: URL): boolean => this.navigatedTo.has(origin);
    const unread = this.forwarder.isOptedOut(url) ? null : await this.policies.read(url, isNavigatedTo);
    if (unread) {
      refuse(unread.reason);
      return unread;
    }
    const forwarded = pairsOf(request.rawHeaders).filter(([name]) => !NOT_FORWARDED.test(name));
    if (body.length > 0 || 'content-length' in headers)
      forwarded.push(['Content-Length', String(body.length)]);
    const delivery = await this.forwarder.deliver({
      method,
      url,
      headers: forwarded,
      body,
      isPolicyFile: false,
      withProvenance: isNavigatedTo(url),
      abandoned: abandoned.signal,
    });
    if (delivery.kind === 'refused' && changesState(method)) this.refusedActions++;
    return delivery;
  }

  /** Content that is not for AI never reaches the page, so it cannot end up in its text or its picture. */
  private passOnWhatIsAllowed(request: IncomingMessage, reply: Reply): void {
    const destination = destinationOf(request);
    if (destination === 'document' && !this.options.withholdsPages) return passOn(request, reply);
    const { noAi, noImageAi } = signalsOf(reply.headers);
    if (noAi && !/script|style|font|worker/.test(destination))
      return passOnWithoutContent(request, reply, 'noai');
    if (noImageAi && /image|video|object|embed/.test(destination))
      return passOnWithoutContent(request, reply, 'noimageai');
    passOn(request, reply, noImageAi ? [NO_PICTURES] : []);
  }
}

const destinationOf = ({ headers }: IncomingMessage): string => String(headers['sec-fetch-dest']);

/** Over plain HTTP, a browser sends no Sec-Fetch headers. */
function isNavigation({ headers }: IncomingMessage): boolean {
  return headers['sec-fetch-mode'] === 'navigate' || headers['upgrade-insecure-requests'] === '1';
}
