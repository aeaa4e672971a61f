import { request, type IncomingMessage } from 'node:http';
import type { TLSSocket } from 'node:tls';
import { textOf } from '../../shared/basics/text';
import { headerValues, type Header } from '../../shared/probes/trace';
import { BodyReader, type Body } from '../net/http/body-reader';
import { readWithin } from '../base/read-within';

export interface Outgoing {
  method: string;
  url: URL;
  headers: Header[];
  body: Buffer;
}

export interface Reply {
  status: number;
  statusText: string;
  headers: Header[];
  /** As sent, still in its content coding. */
  body: Buffer;
}

const VERBATIM_BYTES = 16 * 1024;
const DEADLINE_MS = 30_000;
const MAX_BODY_BYTES = 32 * 1024 * 1024;

export function pairsOf(raw: readonly string[]): Header[] {
  return raw.flatMap((name, index): Header[] => (index % 2 === 0 ? [[name, raw[index + 1] ?? '']] : []));
}

/** One request on a connection of its own, so that none is ever sent again for a stale one. */
export async function exchange(
  socket: TLSSocket,
  { method, url, headers, body }: Outgoing,
  onHead: (status: number, retryAfter?: string) => void,
): Promise<Reply> {
  const timer = setTimeout(
    () => socket.destroy(new Error(`No whole response came in ${DEADLINE_MS / 1000} s.`)),
    DEADLINE_MS,
  );
  try {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const outgoing = request(
        {
          method,
          path: url.pathname + url.search,
          setHost: false,
          maxHeaderSize: 128 * 1024,
          createConnection: () => socket,
        },
        resolve,
      );
      for (const [name, value] of [['Host', url.host], ...headers] as Header[])
        outgoing.appendHeader(name, value);
      outgoing
        .on('error', reject)
        .on('close', () => reject(new Error('The connection closed without a response.')))
        .end(body.length > 0 ? body : undefined);
    });
    const status = response.statusCode ?? 0;
    onHead(status, response.headers['retry-after']);
    const bytes = await readWithin(response, MAX_BODY_BYTES);
    if (!bytes) throw new Error('The response is over 32 MiB.');
    return {
      status,
      statusText: response.statusMessage ?? '',
      headers: pairsOf(response.rawHeaders),
      body: bytes,
    };
  } finally {
    clearTimeout(timer);
    socket.destroy();
  }
}

export function decodedBody({ headers, body }: Reply, limit: number): Promise<Body> {
  return new Promise((resolve) => {
    const reader = new BodyReader(headerValues(headers, 'content-encoding'), limit, resolve);
    reader.write(body);
    reader.end();
  });
}

export interface Signals {
  noStore: boolean;
  noAi: boolean;
  noImageAi: boolean;
}

export function signalsOf(headers: readonly Header[]): Signals {
  const robots = headerValues(headers, 'x-robots-tag').join();
  return {
    noStore: /\bno-store\b/i.test(headerValues(headers, 'cache-control').join()),
    noAi: /\bnoai\b/i.test(robots),
    noImageAi: /\bnoimageai\b/i.test(robots),
  };
}

/** A 4xx other than 429, as the site sent it. The body of a no-store response is for showing, never for keeping. */
export async function verbatim(reply: Reply, isOnlyShown: boolean): Promise<string | null> {
  const { status, statusText, headers } = reply;
  if (status < 400 || status >= 500 || status === 429) return null;
  const { bytes } = await decodedBody(reply, VERBATIM_BYTES);
  return `${status} ${statusText}${signalsOf(headers).noStore && !isOnlyShown ? '' : `\n\n${textOf(bytes)}`}`.trim();
}
