import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { RPCHandler } from '@orpc/server/ws';
import { WebSocketServer } from 'ws';
import { Problem, codeOf } from '../../shared/basics/errors';
import { MAX_LIST_BYTES } from '../../shared/crawls/lists';
import { isSecret, newSecret } from '../base/hashes';
import { consoleFile } from './console-files';
import type { Host } from './host';
import { handlerOptions, router } from './router';

export interface WebServer {
  /** It holds the token. */
  url: string;
  close: () => void;
}

/** Any port will do, since an SSH tunnel may use another. Any other name would be DNS rebinding. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/;

/** Offers the console to a browser, on loopback only. All data goes over a WebSocket that needs the token. */
export async function startWebServer(host: Host, port: number): Promise<WebServer> {
  const token = newSecret();
  const handler = new RPCHandler(router, handlerOptions);
  const sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_LIST_BYTES + 1024 * 1024 });

  function mayConnect({ headers, url = '' }: IncomingMessage): boolean {
    const [path, query] = url.split('?');
    const offered = new URLSearchParams(query).get('token') ?? '';
    return (
      path === '/api' &&
      LOOPBACK_HOST.test(headers.host ?? '') &&
      headers.origin === `http://${headers.host}` &&
      isSecret(offered, token)
    );
  }

  const server = createServer(({ headers, url = '/' }, response) => {
    if (!LOOPBACK_HOST.test(headers.host ?? '')) return void response.writeHead(403).end('Forbidden');
    void consoleFile(url.split('?')[0] ?? '').then((file) =>
      response.writeHead(file.status, file.headers).end(file.body),
    );
  });
  server.on('upgrade', (request, socket, head) => {
    socket.on('error', () => socket.destroy());
    if (!mayConnect(request)) return void socket.end('HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n');
    sockets.handleUpgrade(request, socket, head, (webSocket) => {
      webSocket.on('error', () => webSocket.terminate());
      void handler.upgrade(webSocket, { context: { host } });
    });
  });

  await once(server.listen(port, '127.0.0.1'), 'listening').catch((error: unknown) => {
    throw codeOf(error) === 'EADDRINUSE'
      ? new Problem('busy', `Port ${port} is in use. Choose another with --port.`)
      : error;
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/?token=${token}`,
    close: () => {
      for (const socket of sockets.clients) socket.terminate();
      server.close().closeAllConnections();
    },
  };
}
