import { userInfo } from 'node:os';
import { DEFAULT_NETWORK, type NetworkSettings } from '../shared/settings';
import { Prober } from './census/prober';
import { Crawls } from './crawl/crawls';
import { OptOuts } from './desk/opt-outs';
import { Identities } from './identity/identities';
import { KeyRing } from './identity/key-ring';
import { Lists } from './lists/lists';
import { Network, createManners } from './net/network';
import { CardStore } from './store/card-store';
import { CrawlLock } from './store/crawl-lock';
import { CrawlStore } from './store/crawl-store';
import { openDataFolder, type DataFolder } from './store/data-folder';
import { openDatabase } from './store/database';
import { OptOutStore } from './store/opt-out-store';
import { ProbeStore } from './store/probe-store';
import { SettingsStore } from './store/settings-store';
import type { Database } from './store/sqlite';

export interface Services {
  folder: DataFolder;
  db: Database;
  settings: SettingsStore;
  identities: Identities;
  optOuts: OptOuts;
  lists: Lists;
  crawls: Crawls;
  cards: CardStore;
  prober: Prober;
  savedProbes: ProbeStore;
  pinned: Partial<NetworkSettings>;
  /** The saved network settings, with these in place of some. */
  networkSettings: (overrides?: Partial<NetworkSettings>) => NetworkSettings;
  openNetwork: (settings: NetworkSettings) => Network;
  /** Pauses this process's crawl, waits for it, and closes the store. */
  close: () => Promise<void>;
}

function reportBug(error: unknown): void {
  console.error('A check failed inside Canvass, and its domain counts as unprocessed:', error);
}

/**
 * Builds everything that works on one data folder. The command line and the console both start here.
 * `pinned` settings outrank the saved ones.
 */
export function openServices(dataDir: string, pinned: Partial<NetworkSettings> = {}): Services {
  const folder = openDataFolder(dataDir);
  const db = openDatabase(folder.database);
  const manners = createManners();
  const settings = new SettingsStore(db);
  const identities = new Identities(settings, new KeyRing(folder.keys));
  const optOuts = new OptOuts(new OptOutStore(db), () => userInfo().username);
  const lists = new Lists(folder.lists);
  const lock = new CrawlLock(folder.crawlLock);
  const crawls = new Crawls({
    databaseFile: folder.database,
    store: new CrawlStore(db),
    lock,
    lists,
    identities,
    optOuts,
    manners,
    onBug: reportBug,
  });

  return {
    folder,
    db,
    settings,
    identities,
    optOuts,
    lists,
    crawls,
    cards: new CardStore(db),
    prober: new Prober(identities, optOuts.entryFor, manners),
    savedProbes: new ProbeStore(db),
    pinned,
    networkSettings: (overrides) => ({
      ...DEFAULT_NETWORK,
      ...settings.get('network'),
      ...pinned,
      ...overrides,
    }),
    openNetwork: (network) => new Network(network, manners),
    close: async () => {
      const { running } = crawls;
      if (running) crawls.pause(running.id);
      await Promise.allSettled([running?.done]);
      db.close();
    },
  };
}
