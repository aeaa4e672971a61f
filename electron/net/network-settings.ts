import { isIP } from 'node:net';
import { badInput } from '../../shared/basics/errors';
import { quote } from '../../shared/basics/format';
import type { NetworkSettings } from '../../shared/settings/settings';
import { isNetwork } from './address-guard';
import { readAuthority } from './tls/trust';

const MAX_INTERVAL_MS = 600_000;

function isPort(port: number): boolean {
  return Number.isInteger(port) && port >= 1 && port <= 65_535;
}

function isServer(text: string): boolean {
  const [, ipv6, ipv4, port = '53'] = /^(?:\[(.+)\]|([^:]+))(?::(\d+))?$/.exec(text) ?? [];
  return isIP(text) !== 0 || (isIP(ipv6 ?? ipv4 ?? '') !== 0 && isPort(Number(port)));
}

function faultIn({ dnsServer, httpsPort, allowNets, originIntervalMs }: NetworkSettings): string | null {
  if (dnsServer !== null && !isServer(dnsServer))
    return `The DNS server ${quote(dnsServer)} is not an IP address with an optional port, such as 127.0.0.1:5353.`;
  if (!isPort(httpsPort)) return 'The HTTPS port must be a whole number from 1 to 65535.';
  const stray = allowNets.find((network) => !isNetwork(network));
  if (stray !== undefined)
    return `The allowed network ${quote(stray)} is not in CIDR form, such as 127.0.0.0/8.`;
  if (!Number.isInteger(originIntervalMs) || originIntervalMs < 0 || originIntervalMs > MAX_INTERVAL_MS)
    return `The time between requests must be a whole number of milliseconds from 0 to ${MAX_INTERVAL_MS}.`;
  return null;
}

export function checkNetworkSettings(settings: NetworkSettings): void {
  const fault = faultIn(settings);
  if (fault) throw badInput(fault);
  if (settings.caFile !== null) readAuthority(settings.caFile);
}
