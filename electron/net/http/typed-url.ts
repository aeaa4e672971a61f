import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { get as getHttp, type IncomingMessage } from 'node:http';
import { get as getHttps } from 'node:https';
import { isIP } from 'node:net';
import { formatBytes } from '../../../shared/basics/format';
import { STEP_TIME_MS } from '../../../shared/census/method';
import type { Header } from '../../../shared/probes/trace';
import type { NetworkSettings } from '../../../shared/settings/settings';
import { isPublicName } from '../../base/names';
import { readWithin } from '../../base/read-within';
import { familyOf } from '../address-guard';
import { lookUp } from '../dns/look-up';
import { loadTrust } from '../tls/trust';
import type { Transport } from '../transport';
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
  transport: Transport,
  settings: NetworkSettings,
  maxBytes: number,
): Promise<Fetched> {
  const hostname = url.hostname.replace(/^\[|\]$/g, '');
  const all = await addressesOf(hostname, transport, settings);
  const addresses = all
    .filter((address) => !transport.excludes(address))
    .map((address) => ({ address, family: familyOf(address) }));
  if (addresses.length === 0) throw new Error(`${hostname} is at ${all[0]}, which is on the opt-out list.`);
  const isSecure = url.protocol === 'https:';
  const options = {
    hostname,
    port: url.port || (isSecure ? settings.httpsPort : 80),
    path: url.pathname + url.search,
    headers: { ...Object.fromEntries(headers), Host: url.host },
    agent: false,
    signal: AbortSignal.timeout(DEADLINE_MS),
    autoSelectFamily: true,
    lookup: (_host: string, _options: unknown, done: (error: null, found: typeof addresses) => void) =>
      done(null, addresses),
    secureContext: isSecure ? loadTrust(settings.caFile).secureContext : undefined,
  };
  const [response] = (await once((isSecure ? getHttps : getHttp)(options), 'response')) as [IncomingMessage];
  const body = await readWithin(response, maxBytes);
  if (!body) throw new Error(`The response is over ${formatBytes(maxBytes)}.`);
  return {
    status: response.statusCode ?? 0,
    header: (name) => [response.headers[name] ?? []].flat().join(', '),
    body,
  };
}
