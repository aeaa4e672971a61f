import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, interceptors, request, type Dispatcher } from 'undici';
import { readWithin } from '../../base/files';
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

export interface Fetched {
  status: number;
  /** An empty string for a header that is absent. */
  header: (name: string) => string;
  body: Buffer;
}

export type Fetcher = (url: string, maxRedirections: number) => Promise<Fetched>;

const MAX_BYTES = 1024 * 1024;
const DEADLINE_MS = 20_000;

/** Lends `work` a way to GET small documents through the address guard, and closes the transport after it. */
export async function withFetcher<T>(
  transport: SocketTransport,
  headersFor: (host: string) => [string, string][],
  work: (fetch: Fetcher) => Promise<T>,
  deadlineMs = DEADLINE_MS,
): Promise<T> {
  const downloader = createDownloader(transport);
  try {
    const get = async (url: string, maxRedirections: number): Promise<Fetched> => {
      // The body is not decoded, so no coding is asked for.
      const headers = Object.fromEntries(
        headersFor(new URL(url).host).filter(([name]) => name !== 'Accept-Encoding'),
      );
      const dispatcher = downloader.compose(interceptors.redirect({ maxRedirections }));
      const response = await request(url, { dispatcher, headers });
      const body = await readWithin(response.body, MAX_BYTES);
      if (!body) throw new Error('The response is over 1 MiB.');
      return {
        status: response.statusCode,
        header: (name) => [response.headers[name] ?? []].flat().join(', '),
        body,
      };
    };
    // undici heeds no signal while it connects. What loses the race is destroyed below.
    const lapse = (): Promise<never> =>
      sleep(deadlineMs, null, { ref: false }).then(() =>
        Promise.reject(new Error(`No answer came in ${deadlineMs / 1000} s.`)),
      );
    return await work((url, maxRedirections) => Promise.race([get(url, maxRedirections), lapse()]));
  } finally {
    await downloader.destroy();
    transport.close();
  }
}
