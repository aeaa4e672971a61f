import { Agent, type Dispatcher } from 'undici';
import { STEP_TIME_MS } from '../../shared/method';
import type { Network } from './network';

const CONNECT_MS = 15_000;
const SILENCE_MS = 60_000;

/**
 * A dispatcher for what is fetched outside the method, such as a Tranco list. It goes by the same
 * network settings and address guard as a crawl.
 */
export function createDownloader(network: Network): Dispatcher {
  async function connect({
    hostname,
    protocol,
    port,
  }: {
    hostname: string;
    protocol: string;
    port: string;
  }): ReturnType<Network['dial']> {
    if (protocol !== 'https:' || port !== '') throw new Error('Only HTTPS on port 443 is used.');
    const found = await network.resolver.resolve(hostname, STEP_TIME_MS);
    if (found.kind === 'interrupted') throw new Error('The network or its resolver is away.');
    if (found.kind === 'failure') throw new Error(found.failure.message);
    const permitted = found.addresses.filter(network.permits);
    if (permitted.length === 0) throw new Error(`${hostname} resolves only to non-public addresses.`);
    return network.dial(hostname, permitted, CONNECT_MS);
  }

  return new Agent({
    headersTimeout: SILENCE_MS,
    bodyTimeout: SILENCE_MS,
    connect: (options, callback) => {
      connect(options).then(
        (end) => {
          if (end.kind === 'connected') callback(null, end.socket);
          else
            callback(
              new Error(
                end.kind === 'failure' ? end.failure.message : 'This machine has no socket to spare.',
              ),
              null,
            );
        },
        (error: Error) => callback(error, null),
      );
    },
  });
}
