import { userInfo } from 'node:os';
import { DEFAULT_NETWORK, type NetworkSettings } from '../shared/settings';
import type { SignatureResult } from '../shared/validation';
import { Backups } from './backup/backups';
import { Prober } from './census/prober';
import { Crawls } from './crawl/crawls';
import { Cases } from './desk/cases';
import { OptOuts } from './desk/opt-outs';
import { Records } from './desk/records';
import { Removals } from './desk/removals';
import { SignatureChecks } from './desk/signature-checks';
import { BrowserAgent } from './etiquette/browser-agent';
import { Visits } from './etiquette/visits';
import { Identities } from './identity/identities';
import { Lists } from './lists/lists';
import type { Fetcher, Fetching } from './net/fetcher';
import { Network, createManners } from './net/network';
import { Reports } from './reports/reports';
import { SqlConsole } from './reports/sql-console';
import { OperatorSite } from './site-kit/operator-site';
import { CardStore } from './store/card-store';
import { CaseStore } from './store/case-store';
import { CrawlLock } from './store/crawl-lock';
import { CrawlStore } from './store/crawl-store';
import { openDataFolder, type DataFolder } from './store/data-folder';
import { openDatabase } from './store/database';
import { EditionStore } from './store/edition-store';
import { OptOutStore } from './store/opt-out-store';
import { ProbeStore } from './store/probe-store';
import { SettingsStore } from './store/settings-store';
import type { Database } from './store/sqlite';
import { VisitStore } from './store/visit-store';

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
  records: Records;
  cases: Cases;
  removals: Removals;
  signatureChecks: SignatureChecks;
  backups: Backups;
  reports: Reports;
  sqlConsole: SqlConsole;
  visits: Visits;
  browserAgent: BrowserAgent;
  operatorSite: OperatorSite;
  /** Verifies a card's signatures with the given key, or else with those that it points to. */
  verifyCard: (card: string, key: string | null, settings: NetworkSettings) => Promise<SignatureResult[]>;
  pinned: Partial<NetworkSettings>;
  /** The saved network settings, with these in place of some. */
  networkSettings: (overrides?: Partial<NetworkSettings>) => NetworkSettings;

  /** Pauses this process's crawl, waits for it, and closes the store. */
  close: () => Promise<void>;
}

/** Who the histories say did something. */
function actor(): string {
  return process.env.CANVASS_OPERATOR || userInfo().username;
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
  const identities = new Identities(settings, folder.keys);
  const optOuts = new OptOuts(new OptOutStore(db), actor);
  const openNetwork = (network: NetworkSettings): Network => new Network(network, manners);
  const lists = new Lists(folder.lists, { openNetwork, userAgent: () => identities.bot().userAgent });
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
  const cards = new CardStore(db);
  const savedProbes = new ProbeStore(db);
  const editions = new EditionStore(db);
  const caseStore = new CaseStore(db);
  const backups = new Backups(folder, lock);
  const visitStore = new VisitStore(db, folder.visitsLock);
  const browserAgent = new BrowserAgent(settings, visitStore, optOuts);
  const visits = new Visits({
    store: visitStore,
    agent: browserAgent,
    identities,
    optOuts,
    openNetwork,
    actor,
  });
  const records = new Records({
    cards,
    probes: savedProbes,
    visits: visitStore,
    cases: caseStore,
    crawls,
    optOuts,
    listFolder: folder.lists,
  });
  const cases = new Cases(caseStore, optOuts, records, identities, actor);
  // Small documents outside the method, fetched as the census's bot.
  const fetching: Fetching = async (network, work) => {
    const { headersFor } = identities.bot();
    // Loaded on demand, since it brings in the whole of undici.
    const { withFetcher } = await import('./net/fetcher');
    return withFetcher(openNetwork(network), headersFor, work);
  };

  return {
    folder,
    db,
    settings,
    identities,
    optOuts,
    lists,
    crawls,
    cards,
    prober: new Prober(identities, optOuts.entryFor, manners),
    savedProbes,
    records,
    cases,
    removals: new Removals({ records, optOuts, backups, cases, caseStore }),
    signatureChecks: new SignatureChecks(identities, crawls, cases),
    backups,
    pinned,
    networkSettings: (overrides) => ({
      ...DEFAULT_NETWORK,
      ...settings.get('network'),
      ...pinned,
      ...overrides,
    }),
    visits,
    browserAgent,
    operatorSite: new OperatorSite(identities, browserAgent, visits, fetching),
    reports: new Reports(folder, editions, crawls),
    sqlConsole: new SqlConsole(db, editions),
    verifyCard: async (card, supplied, network) => {
      const { verifySignatures } = await import('./cards/verify-signatures');
      const fetch: Fetcher = (url, redirects) => fetching(network, (get) => get(url, redirects));
      return verifySignatures(card, { supplied, fetch, optOutFor: optOuts.entryFor });
    },
    close: async () => {
      const { running } = crawls;
      if (running) crawls.pause(running.id);
      await Promise.allSettled([running?.done, visits.stopAll()]);
      db.close();
    },
  };
}
