import type { Theme } from '../../shared/api/console';
import type { Identity, NetworkSettings } from '../../shared/settings/settings';
import type { AgentSettings } from '../../shared/visits/visits';
import type { Database } from './sqlite';

interface Settings {
  identity: Identity;
  network: Partial<NetworkSettings>;
  theme: Theme;
  agent: AgentSettings;
}

export class SettingsStore {
  constructor(private readonly db: Database) {}

  get<Key extends keyof Settings>(key: Key): Settings[Key] | null {
    const value = this.db.value<string>('SELECT value FROM settings WHERE key = ?', key);
    return value === undefined ? null : (JSON.parse(value) as Settings[Key]);
  }

  /** It changes whenever a setting does. */
  revision(): string {
    return this.db.value('SELECT sha256(json_group_array(value)) FROM settings') ?? '';
  }

  set<Key extends keyof Settings>(key: Key, value: Settings[Key]): void {
    this.db.run('INSERT OR REPLACE INTO settings VALUES (?, ?)', key, JSON.stringify(value));
  }
}
