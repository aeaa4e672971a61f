import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { connect, isIP, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { formatBytes } from '../../../shared/basics/format';
import { STEP_TIME_MS } from '../../../shared/census/method';
import { headerValues, type Header } from '../../../shared/probes/trace';
import type { NetworkSettings } from '../../../shared/settings/settings';
import { isPublicName } from '../../base/names';
import { familyOf } from '../address-guard';
import { lookUp } from '../dns/find-route';
import { loadTrust } from '../tls/trust';
import type { SocketTransport, Transport } from '../transport';
import type { Fetched } from './fetcher';

const DEADLINE_MS = 20_000;

/** Without a chosen DNS server, the system is asked, since only it knows its hosts file and its containers. */
async function addressesOf(
  host: string,
  { ask, mayReachIpv6 }: Transport,
  { dnsServer }: NetworkSettings,
): Promise<string[]> {
  if (dnsServer === null || isIP(host) || !isPublicName(host))
    return (await lookup(host, { all: true })).map(({ address }) => address);
  const found = await lookUp(ask, { name: host, family: 4, limitMs: STEP_TIME_MS, usesBoth: mayReachIpv6() });
  if (found.kind !== 'addresses') throw new Error(found.failure.message);
  return found.addresses;
}

/** One GET of a URL that the user typed, which is their permission to reach a private address. It follows no redirect. */
export async function fetchTypedUrl(
  url: URL,
  headers: Header[],
  transport: SocketTransport,
  settings: NetworkSettings,
  maxBodyBytes: number,
): Promise<Fetched> {
  const hostname = url.hostname.replace(/^\[|\]$/g, '');
  const all = await addressesOf(hostname, transport, settings);
  const addresses = all.filter((address) => !transport.excludes(address));
  if (addresses.length === 0) throw new Error(`${hostname} is at ${all[0]}, which is on the opt-out list.`);
  const socket = await connectToAny(url, hostname, addresses, settings);
  const connection = transport.over(url.host, socket.remoteAddress ?? '', socket);
  const request = {
    method: 'GET',
    path: url.pathname + url.search,
    headers: [['connection', 'close'] as Header, ...headers],
  };
  const end = await connection
    .send(request, { limitMs: DEADLINE_MS, maxBodyBytes })
    .finally(() => connection.close());
  if (end.kind === 'failure') throw new Error(end.failure.message);
  const { status, headers: received, body } = end.response;
  if (body && body.end !== 'whole')
    throw new Error(`The response is over ${formatBytes(maxBodyBytes)}, or cannot be decoded.`);
  return {
    status,
    header: (name) => headerValues(received, name).join(', '),
    body: Buffer.from(body?.bytes ?? []),
  };
}

/** Unlike a crawl, it takes plain HTTP, any port and a bare IP address. */
async function connectToAny(
  url: URL,
  host: string,
  addresses: string[],
  settings: NetworkSettings,
): Promise<Socket> {
  const isSecure = url.protocol === 'https:';
  const found = addresses.map((address) => ({ address, family: familyOf(address) }));
  const options = {
    host,
    port: Number(url.port) || (isSecure ? settings.httpsPort : 80),
    autoSelectFamily: true,
    lookup: (_host: string, _options: unknown, done: (error: null, all: typeof found) => void) =>
      done(null, found),
  };
  const socket = isSecure
    ? connectTls({
        ...options,
        servername: isIP(host) ? undefined : host,
        secureContext: loadTrust(settings.caFile).secureContext,
      })
    : connect(options);
  try {
    await once(socket, isSecure ? 'secureConnect' : 'connect', { signal: AbortSignal.timeout(DEADLINE_MS) });
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}
