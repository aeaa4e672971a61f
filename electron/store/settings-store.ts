import type { Theme } from '../../shared/console';
import type { Identity, NetworkSettings } from '../../shared/settings';
import type { AgentSettings } from '../../shared/visits';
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
    const value = this.db
      .prepare<[string], string>('SELECT value FROM settings WHERE key = ?')
      .pluck()
      .get(key);
    return value === undefined ? null : (JSON.parse(value) as Settings[Key]);
  }

  set<Key extends keyof Settings>(key: Key, value: Settings[Key]): void {
    this.db.prepare('INSERT OR REPLACE INTO settings VALUES (?, ?)').run(key, JSON.stringify(value));
  }
}
