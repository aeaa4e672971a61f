import { headerValues } from '../../shared/probes/trace';
import { isRedirect } from '../census/redirects';
import type { Delivery, Undelivered } from './forwarder';
import { signalsOf, type Signals } from './upstream';

/** How the request for a page or a frame ended. */
export type PageSource = { method: string } & (
  | Undelivered
  | (Omit<Extract<Delivery, { kind: 'answered' }>, 'reply'> & {
      status: number;
      signals: Signals;
      redirectsToHttp: boolean;
    })
);

const keyOf = (url: URL): string => `${url.protocol}//${url.host}${url.pathname}${url.search}`;

/** The latest source of each URL that a tab or a frame was sent to. */
export class PageSources {
  private readonly byUrl = new Map<string, PageSource>();

  note(method: string, url: URL, delivery: Delivery): void {
    if (delivery.kind !== 'answered') return void this.byUrl.set(keyOf(url), { ...delivery, method });
    const { reply, ...rest } = delivery;
    const { status, headers } = reply;
    // The page comes from the browser's cache, with the headers that it had then.
    if (status === 304 && this.of(url.href)) return;
    const redirectsToHttp = isRedirect(status) && /^http:/i.test(headerValues(headers, 'location')[0] ?? '');
    this.byUrl.set(keyOf(url), { ...rest, method, status, signals: signalsOf(headers), redirectsToHttp });
  }

  of(url: string): PageSource | undefined {
    return URL.canParse(url) ? this.byUrl.get(keyOf(new URL(url))) : undefined;
  }
}
