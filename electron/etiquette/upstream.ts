import { headerValues, type Header } from '../../shared/probes/trace';
import { BodyReader, type Body } from '../net/http/body-reader';
import type { HttpConnection } from '../net/http/connection';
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

/** `isCutShort` says that Canvass gave up the response, and the site did not fail. */
export type Exchanged =
  { kind: 'answered'; reply: Reply } | { kind: 'failed'; reason: string; isCutShort?: true };

const DEADLINE_MS = 30_000;
export const MAX_BODY_BYTES = 32 * 1024 * 1024;

/** The request is written before this returns. Its connection is its own, so none is ever sent again for a stale one. */
export async function exchange(
  connection: HttpConnection,
  { method, url, headers, body }: Outgoing,
  onHead: (head: ReplyHead) => void,
): Promise<Exchanged> {
  let statusText = '';
  const end = await connection.send(
    { method, path: url.pathname + url.search, headers: [['connection', 'close'], ...headers], body },
    {
      limitMs: DEADLINE_MS,
      maxBodyBytes: MAX_BODY_BYTES,
      relay: (head) => {
        statusText = head.statusText;
        onHead(head);
      },
    },
  );
  if (end.kind === 'failure') return { kind: 'failed', reason: end.failure.message };
  const { response } = end;
  return response.body?.end === 'whole'
    ? { kind: 'answered', reply: { ...response, statusText, body: response.body.bytes } }
    : { kind: 'failed', reason: 'The response is over 32 MiB.', isCutShort: true };
}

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
export interface Signals {
  noStore: boolean;
  noAi: boolean;
  noImageAi: boolean;
}

export const NO_SIGNALS: Signals = { noStore: false, noAi: false, noImageAi: false };

export function withMetaTags({ noStore, noAi, noImageAi }: Signals, robots: string): Signals {
  return {
    noStore,
    noAi: noAi || /\bnoai\b/i.test(robots),
    noImageAi: noImageAi || /\bnoimageai\b/i.test(robots),
  };
}

export function signalsOf(headers: readonly Header[]): Signals {
  const noStore = /\bno-store\b/i.test(headerValues(headers, 'cache-control').join());
  return withMetaTags({ ...NO_SIGNALS, noStore }, headerValues(headers, 'x-robots-tag').join());
}
