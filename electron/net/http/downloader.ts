import { Agent, type Dispatcher } from 'undici';
import type { SocketTransport } from '../transport';
import { connectTo } from './connect-to';

const SILENCE_MS = 60_000;

export function createDownloader(transport: SocketTransport): Dispatcher {
  return new Agent({
    headersTimeout: SILENCE_MS,
    bodyTimeout: SILENCE_MS,
    connect: ({ hostname, protocol, port }, callback) => {
      const connecting =
        protocol === 'https:' && port === ''
          ? connectTo(transport, hostname, transport.openSocket)
          : Promise.reject(new Error('Only HTTPS on port 443 is used.'));
      connecting.then(
        (socket) => callback(null, socket),
        (error: Error) => callback(error, null),
      );
    },
  });
}
