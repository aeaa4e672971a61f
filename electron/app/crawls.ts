import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { LiveSnapshot } from '../../shared/api/console';
import { badInput, notFound, Problem } from '../../shared/basics/errors';
import { checkedVantage, RESTORED_CRAWL, type CrawlSummary } from '../../shared/crawls/crawls';
import type { Override } from '../../shared/crawls/holds';
import type { PreparedList } from '../../shared/crawls/lists';
import { DEFAULT_NETWORK, policyHostOf, type NetworkSettings } from '../../shared/settings/settings';
import { RUNTIME, VERSION } from '../base/package-info';
import type { Engine } from '../crawl/engine';
import type { Lists } from '../lists/lists';
import { verifyStoredList } from '../lists/stored-list';
import { checkNetworkSettings } from '../net/network-settings';
import type { CrawlLock } from '../store/locks';
import type { CrawlStore } from '../store/crawl-store';
import type { StorageFault } from '../store/sqlite';
import type { Settings } from './settings';
import type { OwnSite } from './own-site';
import { plural } from '../../shared/basics/format';

export interface RunningCrawl {
  id: number;
  /** Resolves when the crawl has finished or paused. */
  done: Promise<CrawlSummary>;
  isPausing: boolean;
  /** Set before `done` resolves, if the last results could not be stored. */
  failure: string | null;
}

const UNSTORED: Record<StorageFault, string> = {
  'disk-full': 'the disk is full. Free some space',
  'database-locked': 'another program has locked the database. Close it',
};

const PROGRESS_MS = 250;

interface RunOptions {
  checksConnectivity?: boolean;
  /** Nobody is watching, so it finishes early or pauses where it would wait for very long. */
  isUnattended?: boolean;
}

interface ResumeOptions extends RunOptions {
  /** The operator confirms that the sites for which the crawl was waiting really are down. */
  sitesAreDown?: boolean;
  /** The operator's word, which a restored crawl needs. */
  notResumedElsewhere?: boolean;
}

interface RunPlan extends ResumeOptions {
  id: number;
  network: NetworkSettings;
}

/** The crawls of one data folder: this process's own, and those that another runs. */
export class Crawls extends EventEmitter<{
  creating: [];
  running: [RunningCrawl];
  complete: [id: number];
  change: [];
}> {
  /** The crawl that this process is running. */
  running: RunningCrawl | null = null;

  constructor(
    private readonly store: CrawlStore,
    private readonly lock: CrawlLock,
    private readonly engine: Engine,
    private readonly lists: Lists,
    private readonly settings: Settings,
    private readonly site: OwnSite,
  ) {
    super();
  }

  /** Newest first. */
  all(): CrawlSummary[] {
    return this.store.ids().map((id) => this.get(id));
  }

  /** The latest that is running or paused. */
  unfinished(): CrawlSummary | undefined {
    return this.all().find(({ state }) => state !== 'finished');
  }

  /** The latest crawl if no ID is given. */
  get(id: number | undefined = this.store.latestId()): CrawlSummary {
    if (id === undefined)
      throw notFound('There is no crawl in this data folder yet.', 'Start one with "canvass crawl".');
    const summary = this.store.summary(id, () => this.lock.isTaken());
    if (!summary) throw notFound(`There is no crawl ${id}.`, '"canvass status --all" lists them.');
    if (this.running?.id !== id || summary.state !== 'running') return summary;
    // The database cannot say that it is full or locked.
    const live = this.engine.status?.live ?? summary.live;
    return { ...summary, live: live && { ...live, pausing: live.pausing || this.running.isPausing } };
  }

  /** `purpose` names what needs it, such as "An edition". */
  finished(crawlId: number | undefined, purpose: string): CrawlSummary {
    const crawl = this.get(crawlId);
    const { id, state, listed, checked, unprocessed } = crawl;
    if (state === 'finished') return crawl;
    throw badInput(
      `Crawl ${id} is ${state}, with ${plural(listed - checked - unprocessed, 'domain')} to go. ${purpose} needs a finished crawl, because partial figures would be misleading.${state === 'paused' ? ' Resume it.' : ''}`,
    );
  }

  /** The crawl that any process is running or has left paused, and a mark that changes when one starts, stops or is deleted. */
  activity(): Pick<LiveSnapshot, 'running' | 'paused' | 'recent' | 'revision'> {
    const [states, latestId] = [this.store.states(), this.store.latestId()];
    const marked =
      states.find(({ state }) => state === 'running') ?? states.find(({ id }) => id === latestId);
    const crawl = marked && marked.state !== 'finished' ? this.get(marked.id) : null;
    const running = crawl?.state === 'running' ? crawl : null;
    return {
      running,
      paused: crawl?.state === 'paused' ? crawl : null,
      recent: running && running.id === this.running?.id ? (this.engine.status?.recent ?? []) : null,
      revision: `${states.map(({ id, state }) => id + state).join()} ${crawl?.state}`,
    };
  }

  /** Fails early, before a list is read or downloaded for nothing. */
  checkCanStart(): void {
    this.settings.identities.credentials(this.settings.identities.require());
    checkNetworkSettings(this.settings.network());
    this.lock.acquire();
    this.lock.release();
  }

  async start(list: PreparedList, options: RunOptions & { vantage?: string } = {}): Promise<RunningCrawl> {
    const vantage = checkedVantage(options.vantage);
    this.checkCanStart();
    this.emit('creating');
    await this.lists.prune([list.provenance, ...this.all().map((crawl) => crawl.list)]);
    return this.launch(() => ({
      id: this.store.create(list, this.settings.identities.require(), vantage),
      network: this.settings.network(),
      checksConnectivity: options.checksConnectivity ?? true,
      isUnattended: options.isUnattended,
    }));
  }

  /**
   * Without an ID, the latest unfinished crawl. It keeps its identity, and its last run's choice of connectivity checks and
   * network settings. Settings that were changed since then outrank those, and pinned ones outrank both.
   */
  resume(id?: number, options: ResumeOptions = {}): Promise<RunningCrawl> {
    return this.launch(() => {
      const crawl = this.get(id ?? this.unfinished()?.id);
      if (crawl.isRestored && !options.notResumedElsewhere)
        throw badInput(
          `Crawl ${crawl.id} was not resumed. ${RESTORED_CRAWL} Otherwise, confirm that it was not resumed.`,
          `To do that, run: canvass resume ${crawl.id} --not-resumed-elsewhere`,
        );
      const last = crawl.runs.at(-1);
      const before = { ...DEFAULT_NETWORK, ...this.store.savedNetworkAtLastRun(crawl.id) };
      const changed = Object.entries(this.settings.savedNetwork()).filter(
        ([key, value]) => !isDeepStrictEqual(value, before[key as keyof NetworkSettings]),
      );
      return {
        ...options,
        id: crawl.id,
        network: {
          ...DEFAULT_NETWORK,
          ...last?.network,
          ...Object.fromEntries(changed),
          ...this.settings.pinned,
        },
        checksConnectivity: options.checksConnectivity ?? last?.conditions?.control.absence !== 'declined',
      };
    });
  }

  /** Continues a crawl that is waiting, in a new run. */
  async override(id: number, override: Override): Promise<void> {
    await this.stop(id);
    await this.resume(id, override === 'skip-check' ? { checksConnectivity: false } : { sitesAreDown: true });
  }

  /** Works on another process's crawl too. */
  pause(id: number, order: 'pause' | 'suspend' = 'pause'): void {
    if (this.running?.id === id) {
      this.running.isPausing = true;
      this.engine.tell(order);
    } else if (this.get(id).state === 'running') this.store.requestPause(id);
    this.emit('change');
  }

  /** Reports on a crawl that any process runs, until it has finished or paused. */
  async follow(id: number, onProgress?: (crawl: CrawlSummary) => void): Promise<CrawlSummary> {
    const done = this.running?.id === id ? this.running.done : null;
    for (let crawl = this.get(id); crawl.state === 'running'; crawl = this.get(id)) {
      onProgress?.(crawl);
      await Promise.race([sleep(PROGRESS_MS), ...(done ? [done] : [])]);
    }
    return done ?? this.get(id);
  }

  /** Pauses a crawl that any process runs, and waits for that. */
  async stop(id: number, onProgress?: (crawl: CrawlSummary) => void): Promise<CrawlSummary> {
    this.pause(id);
    const crawl = await this.follow(id, onProgress);
    // Another process lets go of the lock just after its last write.
    for (let waits = 0; this.lock.isTaken() && waits < 20; waits++) await sleep(100);
    return crawl;
  }

  /** Ends a crawl that any process runs or has paused, and leaves the rest of its list unprocessed. Without an ID, the latest unfinished one. */
  async finish(id?: number, onProgress?: (crawl: CrawlSummary) => void): Promise<CrawlSummary> {
    let crawl = this.get(id ?? this.unfinished()?.id);
    if (crawl.state === 'running') crawl = await this.stop(crawl.id, onProgress);
    if (crawl.state === 'finished') return crawl;
    this.lock.acquire();
    try {
      this.store.settleCrashes();
      this.store.finishEarly(crawl.id);
    } finally {
      this.lock.release();
    }
    this.emit('complete', crawl.id);
    this.emit('change');
    return this.get(crawl.id);
  }

  delete(id: number): void {
    if (this.get(id).state === 'running')
      throw new Problem('busy', `Crawl ${id} is running. Pause it first.`);
    this.store.delete(id);
    this.emit('change');
  }

  private async launch(choose: () => RunPlan): Promise<RunningCrawl> {
    this.lock.acquire();
    try {
      this.store.settleCrashes();
      const plan = choose();
      const crawl = this.get(plan.id);
      if (crawl.state !== 'finished') return await this.run(crawl, plan);
      this.lock.release();
      return { id: crawl.id, done: Promise.resolve(crawl), failure: null, isPausing: false };
    } catch (error) {
      this.lock.release();
      throw error;
    }
  }

  private async run(
    crawl: CrawlSummary,
    { id, network, checksConnectivity, sitesAreDown = false, isUnattended = false }: RunPlan,
  ): Promise<RunningCrawl> {
    const { identity, list, listed, checked, unprocessed } = crawl;
    checkNetworkSettings(network);
    await verifyStoredList(this.lists.folder, list.selectedSha256);
    const credentials = this.settings.identities.signer(identity);
    const run = { network, keyId: credentials?.key.id ?? '', canvassVersion: VERSION, runtime: RUNTIME };
    this.store.beginRun(id, run, this.settings.savedNetwork());

    const ended = this.engine.crawl({
      id,
      selectedSha256: list.selectedSha256,
      position: this.store.position(id),
      remaining: listed - checked - unprocessed,
      settings: network,
      credentials,
      policyHost: checksConnectivity ? policyHostOf(identity) : null,
      failuresConfirmed: sitesAreDown,
      isUnattended,
      keyDirectory: this.site.keyDirectoryState(identity),
    });
    const done = ended
      .then(({ fault, isCutShort }) => {
        if (fault)
          running.failure = `The last results could not be stored, and count as unprocessed: ${UNSTORED[fault]}, then resume.`;
        else if (isCutShort) this.store.finishEarly(id);
      })
      .finally(() => {
        this.running = null;
        this.lock.release();
      })
      .then(() => {
        const last = this.get(id);
        if (last.state === 'finished') this.emit('complete', id);
        return last;
      });
    const running: RunningCrawl = (this.running = { id, done, failure: null, isPausing: false });
    this.emit('running', running);
    return running;
  }
}
