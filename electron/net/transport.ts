import type { Socket } from 'node:net';
import type { TLSSocket } from 'node:tls';
import type { TrustRecord } from '../../shared/crawls/conditions';
import type { NetworkSettings } from '../../shared/settings/settings';
import { systemClock, type Clock } from '../base/clock';
import { addressGuard } from './address-guard';
import { AwakeClock } from './awake-clock';
import { DnsClient, askRound, type Question, type RoundEnd } from './dns/dns-client';
import { AddressHistory } from './http/address-history';
import { HttpConnection } from './http/connection';
import { Interfaces } from './interfaces';
import { checkNetworkSettings } from './network-settings';
import { connectTls, type ConnectEnd, type ConnectPlan } from './tls/connect';
import { loadTrust } from './tls/trust';

/** The machine's way to the network, under one job's settings. A simulation stands in for it. */
export interface Transport {
  awake: AwakeClock;
  trust: TrustRecord;
  resolvers: Pick<DnsClient, 'servers' | 'readServers' | 'describeSilence'>;
  /** Whether the address guard lets a connection go there. */
  permits: (address: string) => boolean;
  /** Whether the address is in a network that has opted out. One that the guard stops is not, since block lists hold the reserved ranges. */
  excludes: (address: string) => boolean;
  mayReachIpv6: () => boolean;
  ask: (question: Question) => Promise<RoundEnd>;
  connect: (plan: ConnectPlan) => Promise<ConnectEnd<HttpConnection>>;
  close: () => void;
}

export interface SocketTransport extends Transport {
  interfaces: Interfaces;
  /** For a socket that the caller has opened. */
  over: (host: string, address: string, socket: Socket) => HttpConnection;
  /** For downloads, which use another HTTP client. */
  openSocket: (plan: ConnectPlan) => Promise<ConnectEnd<TLSSocket>>;
}

/** It keeps the process alive until it is closed. */
export function openTransport(
  settings: NetworkSettings,
  optOutFor: (address: string) => string | null,
  clock: Clock = systemClock,
): SocketTransport {
  checkNetworkSettings(settings);
  const { secureContext, record } = loadTrust(settings.caFile);
  const awake = new AwakeClock(clock);
  const dns = new DnsClient(settings.dnsServer, clock);
  const interfaces = new Interfaces(clock);
  const history = new AddressHistory(clock);
  const allowsIpv6 = settings.allowNets.some((network) => network.includes(':'));
  const openSocket = (plan: ConnectPlan): Promise<ConnectEnd<TLSSocket>> =>
    connectTls(plan, { port: settings.httpsPort, secureContext, hasIpv6: interfaces.hasIpv6() }, awake);
  const over: SocketTransport['over'] = (...target) =>
    new HttpConnection(...target, { clock: awake, history, interfaces });
  const permits = addressGuard(settings.allowNets);
  return {
    awake,
    interfaces,
    trust: record,
    resolvers: dns,
    permits,
    excludes: (address) => optOutFor(address) !== null && permits(address),
    mayReachIpv6: () => allowsIpv6 || interfaces.hasIpv6(),
    ask: (question) =>
      dns.ready?.then(() => askRound(dns, awake, question)) ?? askRound(dns, awake, question),
    openSocket,
    over,
    connect: async (plan) => {
      const end = await openSocket(plan);
      if (end.kind !== 'connected') return end;
      history.connected(end.address, end.timings);
      return { ...end, opened: over(plan.host, end.address, end.opened) };
    },
    close: () => {
      awake.close();
      dns.close();
    },
  };
}
