import { resolve } from 'node:path';
import type { Theme } from '../../shared/api/console';
import type { Finding } from '../../shared/crawls/doctor';
import { DEFAULT_NETWORK, type NetworkOptions, type NetworkSettings } from '../../shared/settings/settings';
import { botOf } from '../identity/bot';
import { absolutePath } from '../base/paths';
import { Identities } from '../identity/identities';
import type { KeyRegister } from '../identity/key-ring';
import type { Fetcher } from '../net/http/fetcher';
import { openTransport } from '../net/transport';
import { checkNetworkSettings } from '../net/network-settings';
import { checkSite } from '../site-kit/check-site';
import { buildSiteKit, type SiteKit } from '../site-kit/site-kit';
import type { SettingsStore } from '../store/settings-store';

/** The settings that a command's flags, or a script's options, put in place of the saved ones. */
export function pinnedBy({
  dnsServer,
  ca,
  httpsPort,
  allowNet,
  originInterval,
}: NetworkOptions): Partial<NetworkSettings> {
  const given = {
    dnsServer,
    caFile: ca && resolve(ca),
    httpsPort,
    allowNets: allowNet,
    originIntervalMs: originInterval,
  };
  return Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
}

/** Who the operator is, what they must publish, and how packets leave. */
export class Settings {
  readonly identities: Identities;

  constructor(
    private readonly store: SettingsStore,
    keyFolder: string,
    keyRegister: KeyRegister,
    /** These outrank the saved ones, and are never saved. */
    readonly pinned: Partial<NetworkSettings>,
    private readonly hasVisited: () => boolean,
  ) {
    this.identities = new Identities(store, keyFolder, keyRegister);
  }

  revision(): string {
    return this.store.revision();
  }

  savedNetwork(): Partial<NetworkSettings> {
    return this.store.get('network') ?? {};
  }

  network(): NetworkSettings {
    return { ...DEFAULT_NETWORK, ...this.savedNetwork(), ...this.pinned };
  }

  setNetwork(typed: NetworkSettings): void {
    const network = { ...typed, caFile: typed.caFile && absolutePath(typed.caFile) };
    checkNetworkSettings(network);
    const saved = Object.entries(network).filter(([key]) => !(key in this.pinned));
    this.store.set('network', { ...this.savedNetwork(), ...Object.fromEntries(saved) });
  }

  /** Takes another data folder's keys and settings. The identity comes last, since it marks the rest as done. */
  adopt(from: Settings): void {
    this.identities.adopt(from.identities);
    for (const key of ['network', 'theme', 'agent', 'identity'] as const) {
      const value = from.store.get(key);
      if (value) this.store.set(key, value);
    }
  }

  theme(): Theme {
    return this.store.get('theme') ?? 'system';
  }

  setTheme(theme: Theme): void {
    this.store.set('theme', theme);
  }

  siteKit(): SiteKit {
    return buildSiteKit(this.identities, this.store.get('agent') ?? {});
  }

  checkSite(): Promise<Finding[]> {
    return this.withFetcher((fetch) => checkSite(this.identities, fetch, this.hasVisited()));
  }

  /** For small documents outside the method, which are fetched as the census's bot. */
  async withFetcher<Result>(work: (fetch: Fetcher) => Promise<Result>, deadlineMs?: number): Promise<Result> {
    const { headersFor } = botOf(this.identities.credentials());
    // Loaded on demand, since it brings in the whole of undici.
    const { withFetcher } = await import('../net/http/fetcher');
    return withFetcher(openTransport(this.network()), headersFor, work, deadlineMs);
  }
}
