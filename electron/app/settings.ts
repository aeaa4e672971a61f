import { resolve } from 'node:path';
import type { Theme } from '../../shared/api/console';
import { STEP_TIME_MS } from '../../shared/census/method';
import type { KeyDirectoryState } from '../../shared/crawls/conditions';
import type { Finding } from '../../shared/crawls/doctor';
import {
  DEFAULT_NETWORK,
  type NetworkOptions,
  type NetworkSettings,
  type Identity,
} from '../../shared/settings/settings';
import { botOf } from '../identity/bot';
import { absolutePath } from '../base/paths';
import { Identities } from '../identity/identities';
import type { KeyRegister } from '../identity/key-ring';
import type { Fetcher } from '../net/http/fetcher';
import { openTransport, type SocketTransport } from '../net/transport';
import { checkNetworkSettings } from '../net/network-settings';
import { checkKeyDirectory, checkSite } from '../site-kit/check-site';
import type { WholeReport } from '../site-kit/publisher-pages';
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

const DIRECTORY_CHECK_LASTS_MS = 3_600_000;

/** Who the operator is, what they must publish, and how packets leave. */
export class Settings {
  readonly identities: Identities;
  private directoryCheck: { of: string; state: KeyDirectoryState; at: number } | null = null;

  constructor(
    private readonly store: SettingsStore,
    keyFolder: string,
    keyRegister: KeyRegister,
    /** These outrank the saved ones, and are never saved. */
    readonly pinned: Partial<NetworkSettings>,
    private readonly visits: { hasAny: () => boolean; reports: () => WholeReport[] },
    private readonly optOutFor: (address: string) => string | null,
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

  openTransport(network = this.network()): SocketTransport {
    return openTransport(network, this.optOutFor);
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
    return buildSiteKit(this.identities, this.store.get('agent') ?? {}, this.visits.reports());
  }

  /** What it finds online counts towards the agent's conformance level. */
  async checkSite(): Promise<Finding[]> {
    const { found, published } = await this.withFetcher((fetch) =>
      checkSite(this.identities, fetch, this.store.get('agent') ?? {}, this.visits.hasAny()),
    );
    if (published) this.store.set('agent', { ...this.store.get('agent'), published });
    return found;
  }

  /** The result is remembered, so that a crawl can record it without another request. */
  async checkKeyDirectory(): Promise<Finding[]> {
    const of = this.directoryOf(this.identities.require());
    let isReachable = false;
    const noting =
      (fetch: Fetcher): Fetcher =>
      async (url, redirects) => {
        const fetched = await fetch(url, redirects);
        isReachable = fetched.status === 200;
        return fetched;
      };
    const found = await this.withFetcher(
      (fetch) => checkKeyDirectory(this.identities, noting(fetch)),
      STEP_TIME_MS,
    );
    const isValid = found.every(({ level }) => level !== 'problem');
    this.directoryCheck = {
      of,
      state: isValid ? 'valid' : isReachable ? 'faulty' : 'unreachable',
      at: Date.now(),
    };
    return found;
  }

  /** Undefined unless this identity's directory was checked within the last hour, for the current key. */
  keyDirectoryState(identity: Identity): KeyDirectoryState | undefined {
    const check = this.directoryCheck;
    return check?.of === this.directoryOf(identity) && Date.now() - check.at < DIRECTORY_CHECK_LASTS_MS
      ? check.state
      : undefined;
  }

  private directoryOf({ signatureAgent }: Identity): string {
    return `${signatureAgent} ${this.identities.keys.census.current().id}`;
  }

  /** For small documents outside the method, which are fetched as the census's bot. */
  async withFetcher<Result>(work: (fetch: Fetcher) => Promise<Result>, deadlineMs?: number): Promise<Result> {
    const { headersFor } = botOf(this.identities.credentials());
    // Loaded on demand, since it brings in the whole of undici.
    const { withFetcher } = await import('../net/http/fetcher');
    return withFetcher(this.openTransport(), headersFor, work, deadlineMs);
  }
}
