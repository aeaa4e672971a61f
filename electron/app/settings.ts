import { resolve } from 'node:path';
import type { Theme } from '../../shared/api/console';
import { DEFAULT_NETWORK, type NetworkOptions, type NetworkSettings } from '../../shared/settings/settings';
import { absolutePath } from '../base/files';
import { Identities } from '../identity/identities';
import type { KeyRegister } from '../identity/key-ring';
import { openTransport, type SocketTransport } from '../net/transport';
import { checkNetworkSettings } from '../net/network-settings';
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

/** Who the operator is, and how packets leave. */
export class Settings {
  readonly identities: Identities;

  constructor(
    private readonly store: SettingsStore,
    keyFolder: string,
    keyRegister: KeyRegister,
    /** These outrank the saved ones, and are never saved. */
    readonly pinned: Partial<NetworkSettings>,
    /** The opt-out entry that covers a host or an address. */
    readonly optOutFor: (name: string) => string | null,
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

  openTransport(): SocketTransport {
    return openTransport(this.network(), this.optOutFor);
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
}
