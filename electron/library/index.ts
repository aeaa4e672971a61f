import { badInput, Problem, unavailable, type ProblemKind } from '../../shared/basics/errors';
import { formatBytes } from '../../shared/basics/format';
import type { CardFacts, AnalysedCard } from '../../shared/cards/cards';
import {
  MAX_CARD_FILE_BYTES,
  cardInFile,
  type ValidateOptions,
  type Validation,
} from '../../shared/cards/validation';
import type { Outcome } from '../../shared/census/outcomes';
import type { CrawlSummary } from '../../shared/crawls/crawls';
import type { ListChoice, PreparedList } from '../../shared/crawls/lists';
import type { ProbeResult } from '../../shared/probes/trace';
import type { Forecast, Reconciled, TrendPoint } from '../../shared/reports/study';
import type { NetworkOptions } from '../../shared/settings/settings';
import { openApp } from '../app/app';
import type { RunningCrawl } from '../app/crawls';
import { pinnedBy } from '../app/settings';
import { validateCard } from '../cards/validate';
import { asProblem } from '../store/sqlite';

export { Problem };
export type { CardFinding, ValidateOptions, Validation } from '../../shared/cards/validation';
export type { Forecast, Reconciled, TrendPoint };
export type { CardFacts, CrawlSummary, NetworkOptions, Outcome, ProbeResult, ProblemKind, AnalysedCard };

export interface CanvassOptions {
  /** Without one, the folder that the command line and the desktop app use. */
  dataDir?: string;
  /** These take the place of the saved settings, and are not saved. */
  network?: NetworkOptions;
}

export interface RunOptions {
  /** Aborting pauses the crawl, and the call then gives it as paused. */
  signal?: AbortSignal;
  /** Called about four times a second. */
  onProgress?: (crawl: CrawlSummary) => void;
  /** False makes no connectivity checks, as `--no-control`. */
  control?: boolean;
}

export interface CrawlOptions extends RunOptions, ListChoice {
  /** A file's path, or a Tranco list: `latest`, a day as YYYY-MM-DD, or an ID. */
  list: string | { tranco: string };
  /** As `--vantage`: where the crawl runs, for its edition. */
  vantage?: string;
}

export interface ResumeOptions extends RunOptions {
  id?: number;
  /** As `--not-resumed-elsewhere`, which a crawl from a backup needs. */
  notResumedElsewhere?: boolean;
  /** As `--sites-are-down`, for a crawl that waits because many sites in a row fail. */
  sitesAreDown?: boolean;
}

export interface Canvass {
  /** As `canvass probe --json`. */
  probe: (domain: string) => Promise<ProbeResult>;
  /** As `canvass crawl --json`. */
  crawl: (options: CrawlOptions) => Promise<CrawlSummary>;
  /** As `canvass resume --json`. Without an ID, the latest unfinished crawl. */
  resume: (options?: ResumeOptions) => Promise<CrawlSummary>;
  /** As `canvass finish --yes --json`: the rest of the list is left unprocessed. Without an ID, the latest unfinished crawl. */
  finish: (id?: number) => Promise<CrawlSummary>;
  /** As `canvass status --json`. Without an ID, the latest crawl. */
  status: (id?: number) => Promise<CrawlSummary>;
  /** As `canvass cards --json`, in rank order. Without an ID, of the latest crawl. */
  cards: (crawlId?: number) => AsyncIterable<AnalysedCard>;
  /** As `canvass export-crawl`, but gives the file's bytes. Without an ID, of the latest crawl. */
  exportCrawl: (crawlId?: number) => Promise<Uint8Array>;
  /** As `canvass import-crawl --json`, from the file's bytes. */
  importCrawl: (file: Uint8Array) => Promise<CrawlSummary>;
  /** As the `forecast` of `canvass crawl --dry-run --json`. */
  forecast: (options: Pick<CrawlOptions, 'list'> & ListChoice) => Promise<Forecast>;
  /** As `canvass trend --json`. */
  trend: (crawlIds: number[]) => Promise<TrendPoint[]>;
  /** As `canvass reconcile --json`, from the bytes of the other census's list. */
  reconcile: (crawlId: number, file: Uint8Array, options?: { probe?: boolean }) => Promise<Reconciled[]>;
  /** Pauses a crawl that is running, waits for the open calls, and lets go of the data folder. */
  close: () => Promise<void>;
}

/** As `canvass validate --json`, for a card's text, its bytes or its parsed value. It needs no data folder, and sends nothing. */
export function validate(card: string | Uint8Array | object, options: ValidateOptions = {}): Validation {
  if (options.as !== undefined && options.as !== '1.0' && options.as !== '0.3')
    throw badInput(`"as" must be '1.0' or '0.3'.`);
  const { text, wrappings } =
    card instanceof Uint8Array
      ? cardInFile(card)
      : { text: typeof card === 'string' ? card : JSON.stringify(card ?? null, null, 2), wrappings: [] };
  if (Buffer.byteLength(text) > MAX_CARD_FILE_BYTES)
    throw badInput(`The card is over the limit of ${formatBytes(MAX_CARD_FILE_BYTES)}.`);
  return validateCard(text, wrappings, { as: options.as });
}

async function explained<Result>(work: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    throw asProblem(error) ?? error;
  }
}

function bytesGiven(file: Uint8Array): Uint8Array {
  if (file instanceof Uint8Array) return file;
  throw badInput("Give the file's bytes, such as readFile gives, and not its path.");
}

export async function openCanvass({ dataDir, network = {} }: CanvassOptions = {}): Promise<Canvass> {
  const app = await explained(() => openApp({ dataDir, pinned: pinnedBy(network) }));
  await app.recovered;
  const { crawls } = app;
  const closing = new AbortController();
  const open = new Set<Promise<unknown>>();
  let closed: Promise<void> | undefined;

  async function call<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    if (closed) throw unavailable('This Canvass has been closed. Open another.');
    const result = explained(work);
    open.add(result);
    return result.finally(() => open.delete(result));
  }

  async function run(running: RunningCrawl, { signal, onProgress }: RunOptions): Promise<CrawlSummary> {
    const stop = AbortSignal.any([closing.signal, signal ?? []].flat());
    const pause = (): void => crawls.pause(running.id);
    if (stop.aborted) pause();
    stop.addEventListener('abort', pause);
    try {
      const crawl = await crawls.follow(running.id, onProgress);
      if (running.failure) throw unavailable(running.failure);
      return crawl;
    } finally {
      stop.removeEventListener('abort', pause);
      // If `onProgress` threw, the crawl must not continue unobserved.
      if (crawls.running === running) await crawls.stop(running.id);
    }
  }

  async function readList({ list, ...choice }: CrawlOptions): Promise<PreparedList> {
    if (!list) throw badInput("A crawl needs a list: a file's path, or { tranco: 'latest' }.");
    return app.lists.read(
      typeof list === 'string' ? { kind: 'file', path: list } : { kind: 'tranco', id: list.tranco },
      choice,
    );
  }

  return {
    probe: (domain) => call(() => app.probes.run(domain)),
    crawl: (options) =>
      call(async () => {
        const { control: checksConnectivity, vantage } = options;
        if (options.list) crawls.checkCanStart();
        return run(await crawls.start(await readList(options), { checksConnectivity, vantage }), options);
      }),
    resume: (options = {}) =>
      call(async () => {
        const { id, control: checksConnectivity, notResumedElsewhere, sitesAreDown } = options;
        const running = await crawls.resume(id, { checksConnectivity, notResumedElsewhere, sitesAreDown });
        return run(running, options);
      }),
    finish: (id) => call(() => crawls.finish(id)),
    status: (id) => call(() => crawls.get(id)),
    cards: async function* (crawlId) {
      for (const { card } of await call(() => app.cards.all(crawlId))) yield card;
    },
    exportCrawl: (crawlId) => call(async () => (await app.studies.exportCrawl(crawlId)).bytes),
    importCrawl: (file) => call(async () => (await app.studies.importCrawl(bytesGiven(file))).crawl),
    forecast: (options) => call(async () => app.studies.forecast(await readList(options))),
    trend: (crawlIds) => call(async () => (await app.studies.trend(crawlIds)).points),
    reconcile: (crawlId, file, { probe = false } = {}) =>
      call(() => app.studies.reconcile(crawlId, bytesGiven(file), probe)),
    close: () => {
      closing.abort();
      return (closed ??= Promise.allSettled(open).then(app.close));
    },
  };
}
