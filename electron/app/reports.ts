import { badInput } from '../../shared/basics/errors';
import { checkedVantage, isLater } from '../../shared/crawls/crawls';
import type { Comparison } from '../../shared/reports/comparison';
import type { Edition, EditionOptions } from '../../shared/reports/reports';
import { checkedCitation } from '../reports/citation';
import { Analyses } from './analyses';
import type { Crawls } from './crawls';
import type { DataFolder } from '../store/data-folder';
import { EditionStore } from '../store/edition-store';
import { SqlConsole } from '../reports/sql-console';
import type { Database } from '../store/sqlite';
import { inReader } from './reader';

export class Reports {
  readonly sql: SqlConsole;
  readonly editions: EditionStore;

  constructor(
    private readonly folder: DataFolder,
    db: Database,
    private readonly crawls: Crawls,
    analyses: Analyses,
  ) {
    this.editions = new EditionStore(db);
    this.sql = new SqlConsole(
      db,
      (id) => this.filesOf(id),
      () => analyses.update(),
    );
  }

  edition(id: number | string): { edition: Edition; zip: Buffer } {
    return this.editions.get(id);
  }

  async filesOf(id: number | string): Promise<Record<string, Buffer>> {
    // Loaded on demand, so that a crawl does not wait for the zip library.
    const { unzip } = await import('../base/zip');
    return unzip(this.editions.get(id).zip);
  }

  /** A crawl that has an edition gets that one back, unchanged, unless `anew` or an option asks for another. */
  async createEdition(
    crawlId: number | undefined,
    anew: boolean,
    options: EditionOptions = {},
  ): Promise<number> {
    const crawl = this.crawls.finished(crawlId, 'An edition');
    const earlier = options.since === undefined ? null : this.crawls.finished(options.since, 'An edition');
    if (earlier && !isLater(crawl, earlier))
      throw badInput(
        `Crawl ${earlier.id} is not earlier than crawl ${crawl.id}, so there is no change since it.`,
      );
    const citation = checkedCitation(options.citation);
    const vantage = checkedVantage(options.vantage);
    const existing = anew || earlier || citation || vantage ? null : this.editions.latestOf(crawl);
    if (existing !== null) return existing;
    const { zip, ...content } = await inReader((reader) =>
      reader.buildEdition(this.folder, {
        crawl: { ...crawl, vantage: vantage ?? crawl.vantage },
        earlier,
        all: this.crawls.all(),
        citation,
      }),
    );
    return this.editions.add(crawl, content, zip);
  }

  compare(a: number, b: number, signal?: AbortSignal): Promise<Comparison> {
    const pair = { a: this.crawls.get(a), b: this.crawls.get(b), all: this.crawls.all() };
    return inReader((reader) => reader.compareCrawls(this.folder, pair), signal);
  }
}
