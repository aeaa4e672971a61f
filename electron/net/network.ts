import { createSecureContext, rootCertificates, type SecureContext } from 'node:tls';
import { SLOTS } from '../../shared/method';
import type { NetworkSettings } from '../../shared/settings';
import { addressGuard } from './address-guard';
import { AwakeClock } from './awake-clock';
import { dial, type DialEnd } from './dial';
import { DnsClient } from './dns-client';
import { HostResolver } from './host-resolver';
import { Interfaces } from './interfaces';
import { checkNetworkSettings, readAuthority } from './network-settings';
import { NetworkWatch } from './network-watch';
import { Pacer } from './pacer';
import { Slots } from './slots';
import type { RequestRecorder } from './trace-recorder';

/** Named, so that every runtime makes the same offer and gets the same outcomes. */
const KEY_EXCHANGES = 'X25519:P-256:P-384:P-521';

/** The limits that a crawl and any probes in one process share. */
export interface Manners {
  slots: Slots;
  pacer: Pacer;
}

export function createManners(): Manners {
  return { slots: new Slots(SLOTS), pacer: new Pacer() };
}

/** All that one job needs to reach sites. It keeps the process alive until it is closed. */
export class Network {
  readonly slots: Slots;
  readonly pacer: Pacer;
  readonly clock: AwakeClock;
  readonly watch: NetworkWatch;
  readonly resolver: HostResolver;
  readonly interfaces = new Interfaces();
  readonly permits: (address: string) => boolean;
  private readonly dns: DnsClient;
  private readonly secureContext: SecureContext;

  constructor(
    readonly settings: NetworkSettings,
    manners: Manners,
    onBreak?: (lastedMs: number) => void,
  ) {
    checkNetworkSettings(settings);
    const ca = settings.caFile ? [...rootCertificates, readAuthority(settings.caFile)] : undefined;
    this.secureContext = createSecureContext({ ca, ecdhCurve: KEY_EXCHANGES });
    this.permits = addressGuard(settings.allowNets);
    this.slots = manners.slots;
    this.pacer = manners.pacer;
    this.dns = new DnsClient(settings.dnsServer);
    this.clock = new AwakeClock(onBreak);
    this.watch = new NetworkWatch(this.dns, this.clock);
    const allowsIpv6 = settings.allowNets.some((network) => network.includes(':'));
    this.resolver = new HostResolver(
      this.dns,
      this.clock,
      this.watch,
      () => allowsIpv6 || this.interfaces.hasIpv6(),
    );
  }

  dial(
    host: string,
    addresses: readonly string[],
    limitMs: number,
    recorder?: RequestRecorder,
  ): Promise<DialEnd> {
    const { secureContext, settings } = this;
    const hasIpv6 = this.interfaces.hasIpv6();
    return dial(
      { host, addresses, port: settings.httpsPort, secureContext, limitMs, hasIpv6, recorder },
      this.clock,
    );
  }

  close(): void {
    this.watch.close();
    this.clock.close();
    this.dns.close();
  }
}
