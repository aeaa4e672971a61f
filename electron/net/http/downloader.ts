import type { TLSSocket } from 'node:tls';
import { Agent, type Dispatcher } from 'undici';
import { STEP_TIME_MS } from '../../../shared/census/method';
import { lookUp } from '../dns/look-up';
import type { SocketTransport } from '../transport';

const CONNECT_MS = 15_000;
const SILENCE_MS = 60_000;

export class NetworkOptedOut extends Error {}

/** A connection for what is fetched outside the method. It goes by the same network settings and address guard as a crawl. */
export async function connectTo(transport: SocketTransport, host: string): Promise<TLSSocket> {
  const { ask, permits, excludes } = transport;
  const found = await lookUp(ask, {
    name: host,
    family: 4,
    limitMs: STEP_TIME_MS,
    usesBoth: transport.mayReachIpv6(),
  });
  if (found.kind !== 'addresses') throw new Error(found.failure.message);
  let excluded: string | undefined;
  const usable = (all: readonly string[] = []): string[] => {
    excluded ??= all.find(excludes);
    return all.filter((address) => permits(address) && !excludes(address));
  };
  const moreAddresses = async (): Promise<string[]> => usable((await found.rest?.()) ?? []);
  const addresses = usable(found.addresses);
  if (addresses.length === 0 && (await moreAddresses()).length === 0)
    throw excluded
      ? new NetworkOptedOut(`${host} is at ${excluded}, which is on the opt-out list.`)
      : new Error(`${host} resolves only to non-public addresses.`);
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
