import type { TLSSocket } from 'node:tls';
import { Agent, type Dispatcher } from 'undici';
import { STEP_TIME_MS } from '../../../shared/census/method';
import type { Network } from '../network';

const CONNECT_MS = 15_000;
const SILENCE_MS = 60_000;

/** A connection for what is fetched outside the method. It goes by the same network settings and address guard as a crawl. */
export async function connectTo(network: Network, hostname: string): Promise<TLSSocket> {
  const found = await network.resolver.resolve(hostname, STEP_TIME_MS);
  if (found.kind === 'interrupted') throw new Error('The network or its resolver is away.');
  if (found.kind === 'failure') throw new Error(found.failure.message);
  const permitted = found.addresses.filter(network.permits);
  if (permitted.length === 0) throw new Error(`${hostname} resolves only to non-public addresses.`);
  const end = await network.dial(hostname, permitted, CONNECT_MS);
  if (end.kind === 'connected') return end.socket;
  throw new Error(end.kind === 'failure' ? end.failure.message : 'This machine has no socket to spare.');
}

export function createDownloader(network: Network): Dispatcher {
  return new Agent({
    headersTimeout: SILENCE_MS,
    bodyTimeout: SILENCE_MS,
    connect: ({ hostname, protocol, port }, callback) => {
      const connecting =
        protocol === 'https:' && port === ''
          ? connectTo(network, hostname)
          : Promise.reject(new Error('Only HTTPS on port 443 is used.'));
      connecting.then(
        (socket) => callback(null, socket),
        (error: Error) => callback(error, null),
      );
    },
  });
}
