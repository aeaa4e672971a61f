import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { WebSocketServer, type WebSocket } from 'ws';
import { isSecret, newSecret } from '../../base/hashes';

export interface PrivateSocket {
  /** It ends in the secret. */
  url: string;
  close: () => void;
}

/** Takes WebSocket clients on loopback, only from those who were given its URL. It answers nothing else. */
export async function openPrivateSocket(
  folder: string,
  onClient: (client: WebSocket) => void,
): Promise<PrivateSocket> {
  const path = `${folder}/${newSecret()}`;
  const sockets = new WebSocketServer({ noServer: true, maxPayload: 256 * 1024 * 1024 });
  const server = createServer((_request, response) => response.writeHead(404, { Connection: 'close' }).end());
  server.on('upgrade', (request, socket, head) => {
    socket.on('error', () => socket.destroy());
    if (!isSecret(request.url ?? '', path))
      return void socket.end('HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n');
    sockets.handleUpgrade(request, socket, head, (client) =>
      onClient(client.on('error', () => client.terminate())),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `ws://127.0.0.1:${(server.address() as AddressInfo).port}${path}`,
    close: () => {
      for (const client of sockets.clients) client.terminate();
      server.close().closeAllConnections();
    },
  };
}
