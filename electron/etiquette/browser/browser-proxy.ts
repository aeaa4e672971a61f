import { X509Certificate, hash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import { createServer as createTlsServer } from 'node:tls';
import { isSecret, newSecret } from '../../base/hashes';
import { Authority } from '../../net/tls/authority';

export interface BrowserProxy {
  /** What a browser context needs to use it. It holds the secret. */
  forContext: { proxyServer: string; proxyBypassList: string };
  /** They make the browser accept the proxy's key, and find no other host. They hold no secret. */
  flags: string[];
  close: () => void;
}

const DOMAIN = 'governor.invalid';
const LIMITS = { requestTimeout: 0, maxHeaderSize: 128 * 1024 };

/**
 * The browser's only way out. A tunnel ends here, in TLS under a throwaway key, so each request arrives
 * as a request, whatever sent it: a redirect, a worker, a beacon, or the network stack's own retry.
 * No hook inside the browser sees all of those.
 *
 * Its password is its host name, which the browser gives in each TLS handshake. A password for HTTP's own
 * proxy authentication could only be supplied by intercepting requests, which the browser's clients do too.
 */
export async function startBrowserProxy(
  onRequest: (request: IncomingMessage) => void,
  onWebSocket: (url: string) => void,
): Promise<BrowserProxy> {
  const authority = new Authority('Canvass governor');
  const credentials = { key: authority.siteKey, cert: authority.issue([DOMAIN], 30) };
  const secretName = `${newSecret()}.${DOMAIN}`;

  const tunnelEnd = createHttpsServer({ ...credentials, ...LIMITS }, onRequest);
  tunnelEnd.on('upgrade', ({ headers, url }: IncomingMessage, socket: Duplex) => {
    onWebSocket(`wss://${headers.host}${url}`);
    socket.destroy();
  });
  const proxy = createServer(LIMITS, onRequest).on('connect', (_request, socket: Duplex) => {
    socket.on('error', () => socket.destroy()).write('HTTP/1.1 200 OK\r\n\r\n');
    tunnelEnd.emit('connection', socket);
  });
  const door = createTlsServer(credentials, (socket) => {
    if (isSecret(String(socket.servername), secretName)) proxy.emit('connection', socket);
    else socket.destroy();
  });
  const sockets = new Set<Duplex>();
  door.on('connection', (socket: Duplex) => sockets.add(socket.once('close', () => sockets.delete(socket))));
  await once(door.listen(0, '127.0.0.1'), 'listening');

  const { port } = door.address() as AddressInfo;
  const publicKey = new X509Certificate(credentials.cert).publicKey.export({ type: 'spki', format: 'der' });
  return {
    forContext: { proxyServer: `https://${secretName}:${port}`, proxyBypassList: '<-loopback>' },
    flags: [
      `--host-resolver-rules=MAP *.${DOMAIN} 127.0.0.1:${port}, MAP * ~NOTFOUND`,
      `--ignore-certificate-errors-spki-list=${hash('sha256', publicKey, 'base64')}`,
    ],
    close: () => {
      door.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
