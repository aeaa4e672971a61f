import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { WebSocketServer, type WebSocket } from 'ws';
import { isSecret, newSecret } from '../../base/hashes';

/** Takes WebSocket clients on loopback, only from those who were given its URL, which ends in a secret. It answers nothing else. */
export async function openPrivateSocket(
  folder: string,
  onClient: (client: WebSocket) => void,
): Promise<{ url: string; close: () => void }> {
  const path = `${folder}/${newSecret()}`;
  const server = createServer((_request, response) => response.writeHead(404, { Connection: 'close' }).end());
  const sockets = new WebSocketServer({
    server,
    maxPayload: 256 * 1024 * 1024,
    verifyClient: ({ req }, admit) => admit(isSecret(req.url ?? '', path), 403),
  });
  sockets.on('connection', (client) => onClient(client.on('error', () => client.terminate())));
  server.listen(0, '127.0.0.1');
  await once(sockets, 'listening');
  return {
    url: `ws://127.0.0.1:${(server.address() as AddressInfo).port}${path}`,
    close: () => {
      for (const client of sockets.clients) client.terminate();
      server.close().closeAllConnections();
    },
  };
}
