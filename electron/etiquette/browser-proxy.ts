import { X509Certificate, hash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import { Authority } from '../net/tls/authority';

export interface BrowserProxy {
  /** For the visit's pages. */
  server: string;
  /** For the rest of the browser. It lets nothing through. */
  deadEnd: string;
  /** The one key that the browser must be told to accept. */
  spkiHash: string;
  close: () => void;
}

export interface ProxyHandlers {
  onRequest: (request: IncomingMessage, response: ServerResponse) => void;
  onBlocked: (method: string, url: string, reason: string) => void;
}

async function listen(server: Server): Promise<string> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/**
 * The browser's only way out. A tunnel ends here, in TLS under a throwaway key, so each request arrives
 * as a request, whatever sent it: a redirect, a worker, a beacon, or the network stack's own retry.
 * No hook inside the browser sees all of those.
 */
export async function startBrowserProxy({ onRequest, onBlocked }: ProxyHandlers): Promise<BrowserProxy> {
  const authority = new Authority('Canvass governor');
  const cert = authority.issue(['governor.invalid'], 30);
  const sockets = new Set<Duplex>();

  const inner = createTlsServer(
    { key: authority.siteKey, cert, requestTimeout: 0, maxHeaderSize: 128 * 1024 },
    onRequest,
  );
  inner.on('upgrade', ({ headers, url }: IncomingMessage, socket: Duplex) => {
    onBlocked(
      'GET',
      `wss://${headers.host}${url}`,
      'WebSockets are blocked, because their messages cannot be checked.',
    );
    socket.destroy();
  });
  const outer = createServer(({ method = 'GET', url = '' }, response) => {
    onBlocked(method, url, 'Only HTTPS is used.');
    response.destroy();
  });
  outer.on('connect', (_request, socket: Duplex) => {
    socket.on('error', () => socket.destroy()).write('HTTP/1.1 200 OK\r\n\r\n');
    inner.emit('connection', socket);
  });
  outer.on('connection', (socket: Duplex) => sockets.add(socket.once('close', () => sockets.delete(socket))));
  const deadEnd = createServer().on('connection', (socket) => socket.destroy());

  return {
    server: await listen(outer),
    deadEnd: await listen(deadEnd),
    spkiHash: hash(
      'sha256',
      new X509Certificate(cert).publicKey.export({ type: 'spki', format: 'der' }),
      'base64',
    ),
    close: () => {
      for (const server of [outer, deadEnd, inner]) server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
