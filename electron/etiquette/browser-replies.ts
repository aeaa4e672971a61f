import type { IncomingMessage } from 'node:http';
import type { Header } from '../../shared/probes/trace';
import type { Reply } from './upstream';

/** Marks a response that is Canvass's own. A site's reply never reaches the browser with it. */
export const REFUSAL_HEADER = 'canvass-refused';

/** Those of the connection, those that would have the browser send reports or seek other routes, and our own. */
const NOT_RETURNED = new Set([
  'connection',
  'keep-alive',
  'transfer-encoding',
  'trailer',
  'content-length',
  'alt-svc',
  'nel',
  'report-to',
  'reporting-endpoints',
  REFUSAL_HEADER,
]);

/** Node's own writer refuses headers that browsers accept. So they go out as the bytes that came in. */
function write({ socket }: IncomingMessage, { status, statusText, headers, body }: Reply): void {
  const lines = headers.map(([name, value]) => `${name}: ${value}\r\n`).join('');
  // A browser repeats by itself a request that fails on a reused connection, so none is reused.
  const head = `HTTP/1.1 ${status} ${statusText}\r\n${lines}Connection: close\r\n\r\n`;
  socket.end(Buffer.concat([Buffer.from(head, 'latin1'), body]));
}

const lengthOf = (body: Buffer): Header => ['Content-Length', String(body.length)];

export function passOn(request: IncomingMessage, reply: Reply, added: Header[] = []): void {
  const named = (isWanted: (name: string) => boolean): Header[] =>
    reply.headers.filter(([name]) => isWanted(name.toLowerCase()));
  const length =
    request.method === 'HEAD'
      ? named((name) => name === 'content-length').slice(0, 1)
      : [lengthOf(reply.body)];
  write(request, { ...reply, headers: [...named((name) => !NOT_RETURNED.has(name)), ...added, ...length] });
}

const OWN_TEXT: Header[] = [
  ['Content-Type', 'text/plain; charset=utf-8'],
  ['X-Content-Type-Options', 'nosniff'],
  ['Cache-Control', 'no-store'],
];

/** Tells whoever drives the browser that this was Canvass's decision, and not the site's. */
export function explainRefusal(request: IncomingMessage, reason: string): void {
  const body = Buffer.from(`Refused by Canvass, not by the site. ${reason}\n`);
  const headers: Header[] = [...OWN_TEXT, [REFUSAL_HEADER, '?1'], lengthOf(body)];
  write(request, { status: 403, statusText: 'Refused by Canvass', headers, body });
}

/** The status, the cookies and any redirect stay, so that a client does not take it for a request to send again. */
export function passOnWithoutContent(request: IncomingMessage, reply: Reply, mark: string): void {
  const body = Buffer.from(
    `The site answered, but Canvass has withheld the content, which is marked ${mark}.\n`,
  );
  const headers = reply.headers.filter(([name]) => /^(set-cookie|location|access-control-.*)$/i.test(name));
  passOn(request, { ...reply, headers, body }, OWN_TEXT);
}

export function answerWithNothing(request: IncomingMessage): void {
  write(request, { status: 204, statusText: 'No Content', headers: [], body: Buffer.alloc(0) });
}

export function redirect(request: IncomingMessage, to: string): void {
  const body = Buffer.alloc(0);
  write(request, { status: 307, statusText: 'Use HTTPS', headers: [['Location', to], lengthOf(body)], body });
}

/** A network error. A browser asks again when a connection closes in silence, but not when a head breaks off. */
export function breakOff({ socket }: IncomingMessage): void {
  socket.end('HTTP/1.1 502 Not Delivered\r\n');
}
