import { headerValues, type Header } from '../../shared/probes/trace';
import { BodyReader, type Body } from '../net/http/body-reader';
import type { ReplyHead } from '../net/http/reply-parser';

export interface Outgoing {
  method: string;
  url: URL;
  headers: Header[];
  body: Buffer;
}

export interface Reply extends ReplyHead {
  /** As sent, still in its content coding. */
  body: Buffer;
}

export type Undelivered =
  | { kind: 'refused'; reason: string }
  /** `isCutShort` says that Canvass gave up the response, and the site did not fail. */
  | { kind: 'failed'; reason: string; isCutShort?: true };

/** A 4xx as the site sent it, and as much of it as the log may keep. */
export interface Rejection {
  verbatim: string;
  kept: string;
}

export type Delivery = { kind: 'answered'; reply: Reply; rejection?: Rejection } | Undelivered;

export const MAX_BODY_BYTES = 32 * 1024 * 1024;

export function decodedBody({ headers, body }: Reply, limit: number): Promise<Body> {
  return new Promise((resolve) => {
    const reader = new BodyReader(headerValues(headers, 'content-encoding'), limit, resolve);
    reader.write(body);
    reader.end();
  });
}

/** The site has turned down this request, and it must not be sent again. */
export const isRejection = (status: number): boolean => status >= 400 && status < 500 && status !== 429;

/** The site wants fewer requests for a while. */
export const isOverload = (status: number): boolean => status === 429 || status >= 500;

/** What a publisher asks about the use of a response. */
export type Signal = 'no-store' | 'noai' | 'noimageai';

/** Those in the value of an X-Robots-Tag header, or of a robots meta tag. */
export function robotsSignals(directives: string): Signal[] {
  return (['noai', 'noimageai'] as const).filter((name) => new RegExp(`\\b${name}\\b`, 'i').test(directives));
}

export function signalsOf(headers: readonly Header[]): Signal[] {
  const signals = robotsSignals(headerValues(headers, 'x-robots-tag').join());
  const isNoStore = /\bno-store\b/i.test(headerValues(headers, 'cache-control').join());
  return isNoStore ? [...signals, 'no-store'] : signals;
}
