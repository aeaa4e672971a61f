import type { TLSSocket } from 'node:tls';
import { Agent, type Dispatcher } from 'undici';
import { STEP_TIME_MS } from '../../../shared/census/method';
import { lookUp } from '../dns/look-up';
import type { SocketTransport } from '../transport';

const CONNECT_MS = 15_000;
const SILENCE_MS = 60_000;

/** A connection for what is fetched outside the method. It goes by the same network settings and address guard as a crawl. */
export async function connectTo(transport: SocketTransport, host: string): Promise<TLSSocket> {
  const { ask, permits } = transport;
  const found = await lookUp(ask, {
    name: host,
    family: 4,
    limitMs: STEP_TIME_MS,
    usesBoth: transport.mayReachIpv6(),
  });
  if (found.kind !== 'addresses') throw new Error(found.failure.message);
  const moreAddresses = async (): Promise<string[]> => (await found.rest?.())?.filter(permits) ?? [];
  const addresses = found.addresses.filter(permits);
  if (addresses.length === 0 && (await moreAddresses()).length === 0)
    throw new Error(`${host} resolves only to non-public addresses.`);
  const end = await transport.openSocket({ host, addresses, moreAddresses, limitMs: CONNECT_MS });
  if (end.kind === 'connected') return end.opened;
  throw new Error(end.kind === 'failure' ? end.failure.message : 'This computer has no free socket.');
}

export function createDownloader(transport: SocketTransport): Dispatcher {
  return new Agent({
    headersTimeout: SILENCE_MS,
    bodyTimeout: SILENCE_MS,
    connect: ({ hostname, protocol, port }, callback) => {
      const connecting =
        protocol === 'https:' && port === ''
          ? connectTo(transport, hostname)
          : Promise.reject(new Error('Only HTTPS on port 443 is used.'));
      connecting.then(
        (socket) => callback(null, socket),
        (error: Error) => callback(error, null),
      );
    },
  });
}
