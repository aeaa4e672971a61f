import { MAX_CLAIMED, SLOTS } from '../../shared/census/method';
import type { NetworkSettings } from '../../shared/settings/settings';
import { addressGuard } from './address-guard';
import { AwakeClock } from './awake-clock';
import { dial, type DialEnd } from './tls/connect';
import { DnsClient } from './dns/dns-client';
import { HostResolver } from './host-resolver';
import { Interfaces } from './interfaces';
import { Judge } from './judge';
import { checkNetworkSettings } from './network-settings';
import { NetworkWatch } from './network-watch';
import { Pacer } from './pacer';
import { AddressHistory } from './http/address-history';
import { Slots } from './slots';
import type { RequestRecorder } from './trace-recorder';
import { loadTrust, type Trust } from './tls/trust';
import { systemClock, type Clock } from '../base/clock';

/** The requests in flight and the pacing, which a crawl and any probes beside it share. */
export interface RateLimits {
  slots: Slots;
  pacer: Pacer;
}

export function createRateLimits(clock: Clock): RateLimits {
  return { slots: new Slots(SLOTS), pacer: new Pacer(clock) };
}

export interface NetworkParts {
  clock?: Clock;
  limits?: RateLimits;
  onBreak?: (lastedMs: number) => void;
}

/** All that one job needs to reach sites. It keeps the process alive until it is closed. */
export class Network {
  readonly slots: Slots;
  /** The domains that may have connections open. */
  readonly openSites = new Slots(MAX_CLAIMED);
  readonly pacer: Pacer;
  readonly clock: Clock;
  readonly awake: AwakeClock;
  readonly watch: NetworkWatch;
  readonly resolver: HostResolver;
  readonly interfaces = new Interfaces();
  readonly permits: (address: string) => boolean;
  readonly history = new AddressHistory();
  readonly judge: Judge;
  readonly dns: DnsClient;
  readonly trust: Trust;

  constructor(
    readonly settings: NetworkSettings,
    { clock = systemClock, limits = createRateLimits(clock), onBreak }: NetworkParts = {},
  ) {
    checkNetworkSettings(settings);
    this.trust = loadTrust(settings.caFile);
    this.permits = addressGuard(settings.allowNets);
    this.slots = limits.slots;
    this.pacer = limits.pacer;
    this.dns = new DnsClient(settings.dnsServer);
    this.clock = clock;
    this.awake = new AwakeClock(clock, onBreak);
    this.watch = new NetworkWatch(this.dns, clock, this.awake);
    this.judge = new Judge(this);
    const allowsIpv6 = settings.allowNets.some((network) => network.includes(':'));
    this.resolver = new HostResolver(
      this.dns,
      clock,
      this.awake,
      this.watch,
      () => allowsIpv6 || this.interfaces.hasIpv6(),
    );
  }

  async dial(
    host: string,
    addresses: readonly string[],
    limitMs: number,
    recorder?: RequestRecorder,
  ): Promise<DialEnd> {
    const { secureContext } = this.trust;
    const hasIpv6 = this.interfaces.hasIpv6();
    const end = await dial(
      { host, addresses, port: this.settings.httpsPort, secureContext, limitMs, hasIpv6, recorder },
      this.awake,
    );
    if (end.kind === 'connected') this.history.connected(end.address, end.timings);
    return end;
  }

  close(): void {
    this.judge.close();
    this.watch.close();
    this.awake.close();
    this.dns.close();
  }
}
