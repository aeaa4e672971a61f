import { userInfo } from 'node:os';
import type { Finding } from '../../shared/crawls/doctor';
import type { NetworkSettings } from '../../shared/settings/settings';
import { Backups } from '../backup/backups';
import { systemClock } from '../base/clock';
import { Engine } from '../crawl/engine';
import { BrowserAgent } from '../etiquette/browser-agent';
import { botOf } from '../identity/bot';
import { Lists } from '../lists/lists';
import { ActivityStore } from '../store/activity-store';
import { AnalysisStore } from '../store/analysis-store';
import { CardStore } from '../store/card-store';
import { CrawlStore } from '../store/crawl-store';
import { closeDataFolder, defaultDataDir, openDataFolder, type DataFolder } from '../store/data-folder';
import { openDatabase } from '../store/database';
import { CrawlLock } from '../store/locks';
import { ProbeStore } from '../store/probe-store';
import { SettingsStore } from '../store/settings-store';
import { OwnKeys, ThisMachine } from '../store/this-machine';
import { UnfinishedRemovals } from '../store/tombstones';
import { VisitStore } from '../store/visit-store';
import { Analyses } from './analyses';
import { Cards } from './cards';
import { Crawls } from './crawls';
import { openDesk, type Desk } from './desk';
import { runDoctor } from './doctor';
import { OwnSite } from './own-site';
import { Probes } from './probes';
import { inReader } from './reader';
import { Reports } from './reports';
import { Settings } from './settings';
import { Visits } from './visits';
import { Studies } from './studies';

/** The use cases, on one data folder. The command line, the console and the library all call these. */
export interface App {
  folder: DataFolder;
  lists: Lists;
  crawls: Crawls;
  probes: Probes;
  cards: Cards;
  desk: Desk;
  reports: Reports;
  studies: Studies;
  visits: Visits;
  settings: Settings;
  site: OwnSite;
  backups: Backups;
  doctor: (checksConnectivity?: boolean) => Promise<Finding[]>;
  /** Resolves when what a dead process had begun is finished, with what could not be. */
  recovered: Promise<string[]>;
  /** Pauses this process's crawl, waits for it, and closes the database. */
  close: () => Promise<void>;
}

export interface AppOptions {
  dataDir?: string;
  /** These outrank the saved settings. */
  pinned?: Partial<NetworkSettings>;
  demoList?: Uint8Array;
}

/** Who the histories say did something. */
const actor = (): string => process.env.CANVASS_OPERATOR || userInfo().username;

export function openApp({ dataDir = defaultDataDir(), pinned = {}, demoList }: AppOptions): App {
  const folder = openDataFolder(dataDir);
  const db = openDatabase(folder.database);
  const stores = {
    cards: new CardStore(db),
    probes: new ProbeStore(db),
    visits: new VisitStore(db, folder.visitsLock),
    unfinishedRemovals: new UnfinishedRemovals(db),
  };
  const optOutFor = (name: string): string | null => desk.optOuts.entryFor(name);
  const settingsStore = new SettingsStore(db);
  const settings: Settings = new Settings(settingsStore, folder.keys, new OwnKeys(db), pinned, optOutFor);
  const site: OwnSite = new OwnSite(settings, settingsStore, {
    hasAny: () => stores.visits.all().length > 0,
    reports: () =>
      agent.publishers().map((report) => ({ ...report, urls: stores.visits.urlsOf(report.host) })),
  });
  const { identities } = settings;
  for (const ring of Object.values(identities.keys)) ring.updateRegister();
  if (folder.readOnlyCopy) {
    // Reading the visits settles any that crashed. After that, a change to the copy would only seem to be stored.
    stores.visits.all();
    db.pragma('query_only = ON');
  } else new ThisMachine(db).noticeCopying();
  const activities = new ActivityStore(db);
  const lock = new CrawlLock(folder.crawlLock);
  const engine = new Engine(folder);
  const lists: Lists = new Lists(folder.lists, {
    openTransport: () => settings.openTransport(),
    userAgent: () => botOf(identities.credentials()).userAgent,
    clock: systemClock,
    listOfCrawl: (id) => crawls.get(id).list,
    demoList,
  });
  const crawls = new Crawls(new CrawlStore(db), lock, engine, lists, settings, site);
  const analyses = new Analyses(folder, new AnalysisStore(db), (id) => crawls.get(id).state === 'running');
  crawls.on('complete', (id) => analyses.prepare(id));
  const probes = new Probes(engine, stores.probes, settings, activities);
  const backups = new Backups(folder, lock);
  const desk = openDesk({
    ...stores,
    db,
    identities,
    backups,
    actor,
    crawls: () => crawls.all(),
    findInLists: (names) => lists.find(names),
    findInDatabase: (names) => inReader((reader) => reader.placesNaming(folder, names)),
    activities,
    probe: (domain) => probes.run(domain),
  });

  const agent: BrowserAgent = new BrowserAgent(settingsStore, stores.visits, desk.optOuts);
  const teamKeys = (): string[] => desk.signatureChecks.teamKeys();
  const visits = new Visits(folder, stores.visits, agent, settings, actor, teamKeys);
  const isDemo = demoList !== undefined;
  const recovered = backups.recover(stores.unfinishedRemovals);

  return {
    folder,
    lists,
    crawls,
    probes,
    cards: new Cards(folder, stores.cards, crawls, analyses, probes, settings, isDemo),
    desk,
    reports: new Reports(folder, db, crawls, analyses),
    studies: new Studies(folder, crawls, probes, settings),
    visits,
    settings,
    site,
    backups,
    doctor: (checksConnectivity) =>
      runDoctor(folder, settings, site, crawls.all(), desk.team.view().colleagues, checksConnectivity),
    recovered,
    close: async () => {
      const { running } = crawls;
      if (running) crawls.pause(running.id);
      await Promise.allSettled([running?.done, visits.close(), recovered]);
      await engine.close();
      await analyses.idle();
      db.close();
      closeDataFolder(folder);
    },
  };
}
