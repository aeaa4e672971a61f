import { badInput } from '../../shared/basics/errors';
import { formatCount } from '../../shared/basics/format';
import type { CrawlImport } from '../../shared/crawls/crawl-files';
import { isLater, type CrawlSummary } from '../../shared/crawls/crawls';
import type { PreparedList } from '../../shared/crawls/lists';
import { verdictOf } from '../../shared/probes/verdict';
import type { Forecast, Reconciled, Trend } from '../../shared/reports/study';
import { forecastOf } from '../reports/forecast';
import { requireWritable, type DataFolder } from '../store/data-folder';
import type { Crawls } from './crawls';
import type { Probes } from './probes';
import { inReader } from './reader';
import type { Settings } from './settings';

const MOST_PROBES = 2_000;

/** What a study needs beyond single crawls and their editions. */
export class Studies {
  constructor(
    private readonly folder: DataFolder,
    private readonly crawls: Crawls,
    private readonly probes: Probes,
    private readonly settings: Settings,
  ) {}

  forecast(list: PreparedList): Forecast {
    const { originIntervalMs } = this.settings.network();
    return forecastOf(list, this.crawls.all(), this.settings.identities.get(), originIntervalMs);
  }

  /** In date order, with its CSV and its chart. */
  async trend(ids: readonly number[], signal?: AbortSignal): Promise<Trend> {
    const chosen = [...new Set(ids)]
      .map((id) => this.crawls.finished(id, 'A trend'))
      .sort((one, other) => (isLater(one, other) ? 1 : -1));
    if (chosen.length < 2) throw badInput('A trend needs at least two crawls.');
    const [sample, census] = [true, false].map((isSample) =>
      chosen.find(({ list }) => (list.sample !== null) === isSample),
    );
    if (sample && census)
      throw badInput(
        `Crawl ${sample.id} is a sample and crawl ${census.id} is a census, so a trend cannot join them. Leave out one kind.`,
      );
    return inReader((reader) => reader.trendOf(this.folder, chosen), signal);
  }

  /** It sends nothing, unless `probes` is set: then each domain that has a card only in the file is probed. */
  async reconcile(crawlId: number, file: Uint8Array, probes: boolean): Promise<Reconciled[]> {
    const crawl = this.crawls.finished(crawlId, 'A reconciliation');
    const rows = await inReader((reader) => reader.reconcile(this.folder, crawl, file));
    const missed = probes ? rows.filter(({ relation }) => relation === 'only-theirs') : [];
    if (missed.length === 0) return rows;
    if (missed.length > MOST_PROBES)
      throw badInput(
        `${formatCount(missed.length)} domains would be probed, and the limit is ${formatCount(MOST_PROBES)}. Nothing was sent. Crawl them as a list instead.`,
      );
    const results = await Promise.all(this.probes.runAll(missed.map(({ domain }) => domain)));
    results.forEach((result, index) =>
      Object.assign(missed[index] as Reconciled, {
        reason: result.reason,
        explanation: verdictOf(result).sentence,
      }),
    );
    return rows;
  }

  /** The file by which one lab gives a finished crawl to another. Of the latest crawl if none is named. */
  async exportCrawl(crawlId?: number): Promise<{ crawl: CrawlSummary; bytes: Uint8Array }> {
    const crawl = this.crawls.finished(crawlId, 'A crawl file');
    return { crawl, bytes: await inReader((reader) => reader.exportCrawl(this.folder, crawl)) };
  }

  async importCrawl(bytes: Uint8Array): Promise<CrawlImport> {
    requireWritable(this.folder);
    const { id, ...result } = await inReader((reader) => reader.importCrawl(this.folder, bytes));
    this.crawls.emit('complete', id);
    this.crawls.emit('change');
    return { crawl: this.crawls.get(id), ...result };
  }
}
