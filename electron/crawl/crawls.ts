import type { LiveSnapshot } from '../../shared/console';
import type { CrawlSummary, RecentDomain } from '../../shared/crawls';
import { Problem } from '../../shared/errors';
import type { PreparedList } from '../../shared/lists';
import { DEFAULT_NETWORK, type NetworkSettings } from '../../shared/settings';
import type { OptOuts } from '../desk/opt-outs';
import type { Identities } from '../identity/identities';
import type { Lists } from '../lists/lists';
import { verifySeedFile } from '../lists/seed-file';
import type { Manners } from '../net/network';
import { checkNetworkSettings } from '../net/network-settings';
import { RUNTIME, VERSION } from '../package-info';
import { CrawlLedger } from '../store/crawl-ledger';
import type { CrawlLock } from '../store/crawl-lock';
import type { CrawlStore } from '../store/crawl-store';
import { Crawler } from './crawler';
import { SeedQueue } from './seed-queue';

export interface CrawlsParts {
  databaseFile: string;
  store: CrawlStore;
  lock: CrawlLock;
  lists: Lists;
  identities: Identities;
  optOuts: OptOuts;
  manners: Manners;
  onBug: (error: unknown) => void;
}

export interface RunningCrawl {
  id: number;
  /** Resolves when the crawl has finished or paused. */
  done: Promise<CrawlSummary>;
}

/** The crawls of one data folder: this process's own, and those that another runs. */
export class Crawls {
  private own: (RunningCrawl & { crawler: Crawler }) | null = null;

  constructor(private readonly parts: CrawlsParts) {}

  /** The crawl that this process is running. */
  get running(): RunningCrawl | null {
    return this.own;
  }

  /** Newest first. */
  all(): CrawlSummary[] {
    return this.parts.store.ids().map((id) => this.get(id));
  }

  /** The latest crawl if no ID is given. */
  get(id: number | undefined = this.parts.store.ids()[0]): CrawlSummary {
    if (id === undefined)
      throw new Problem(
        'not-found',
        'There is no crawl in this data folder yet. Start one with "canvass crawl".',
      );
    const summary = this.parts.store.summary(id, () => this.parts.lock.isTaken());
    if (!summary)
      throw new Problem('not-found', `There is no crawl ${id}. "canvass status --all" lists them.`);
    // The database cannot say that it is full or locked.
    return this.own?.id === id && summary.state === 'running'
      ? { ...summary, live: this.own.crawler.live() }
      : summary;
  }

  /** The crawl that any process is running or has left paused, and a mark that changes when one starts, stops or is deleted. */
  glance(): Pick<LiveSnapshot, 'running' | 'paused' | 'revision'> {
    const states = this.parts.store.states();
    const marked = states.find(({ state }) => state === 'running') ?? states.at(-1);
    const crawl = marked && marked.state !== 'finished' ? this.get(marked.id) : null;
    return {
      running: crawl?.state === 'running' ? crawl : null,
      paused: crawl?.state === 'paused' ? crawl : null,
      revision: `${states.map(({ id, state }) => id + state).join()} ${crawl?.state}`,
    };
  }

  recentDomains(id: number): RecentDomain[] | null {
    return this.own?.id === id ? this.own.crawler.recent.all() : null;
  }

  /** Fails early, before a list is read or downloaded for nothing. */
  checkCanStart(settings: NetworkSettings): void {
    this.parts.identities.bot(this.parts.identities.require());
    checkNetworkSettings(settings);
    this.parts.lock.acquire();
    this.parts.lock.release();
  }

  async start(list: PreparedList, settings: NetworkSettings): Promise<RunningCrawl> {
    const { store, identities, lists } = this.parts;
    this.checkCanStart(settings);
    await lists.prune([list.provenance, ...this.all().map((crawl) => crawl.list)]);
    return this.launch(() => ({ id: store.create(list, identities.require()), settings }));
  }

  /** A crawl keeps its identity, and its last network settings unless others are given. */
  resume(id: number | undefined, overrides: Partial<NetworkSettings> = {}): Promise<RunningCrawl> {
    return this.launch(() => {
      const crawl = this.get(id ?? this.all().find(({ state }) => state !== 'finished')?.id);
      return { id: crawl.id, settings: { ...DEFAULT_NETWORK, ...crawl.runs.at(-1)?.network, ...overrides } };
    });
  }

  /** Works on another process's crawl too. */
  pause(id: number): void {
    if (this.own?.id === id) this.own.crawler.pause();
    else if (this.get(id).state === 'running') this.parts.store.requestPause(id);
  }

  suspend(): void {
    this.own?.crawler.suspend();
  }

  delete(id: number): void {
    if (this.get(id).state === 'running')
      throw new Problem('busy', `Crawl ${id} is running. Pause it first.`);
    this.parts.store.delete(id);
  }

  private async launch(choose: () => { id: number; settings: NetworkSettings }): Promise<RunningCrawl> {
    const { lock, store } = this.parts;
    lock.acquire();
    try {
      store.settleCrashes();
      const { id, settings } = choose();
      const crawl = this.get(id);
      if (crawl.state !== 'finished') return await this.run(crawl, settings);
      lock.release();
      return { id, done: Promise.resolve(crawl) };
    } catch (error) {
      lock.release();
      throw error;
    }
  }

  private async run(crawl: CrawlSummary, settings: NetworkSettings): Promise<RunningCrawl> {
    const { databaseFile, store, lock, lists, identities, optOuts, manners, onBug } = this.parts;
    const { id } = crawl;
    checkNetworkSettings(settings);
    await verifySeedFile(lists.folder, crawl.list.seedsSha256);
    const bot = identities.bot(crawl.identity);
    optOuts.refresh();
    store.beginRun(id, {
      network: settings,
      keyId: bot.keyId ?? '',
      canvassVersion: VERSION,
      runtime: RUNTIME,
    });

    const seeds = new SeedQueue(lists.folder, crawl.list.seedsSha256, store.position(id));
    await seeds.peek(0);
    const ledger = await CrawlLedger.open(databaseFile, id);
    const remaining = crawl.listed - crawl.checked - crawl.unprocessed;
    const crawler = new Crawler({ seeds, ledger, settings, manners, bot, optOuts, remaining, onBug });
    const done = crawler
      .run()
      .finally(async () => {
        await Promise.allSettled([seeds.close(), ledger.close()]);
        this.own = null;
        lock.release();
      })
      .then(() => this.get(id));
    this.own = { id, done, crawler };
    return this.own;
  }
}
