import type { CrawlImport } from '../../shared/crawls/crawl-files';
import type { CrawlSummary } from '../../shared/crawls/crawls';
import { requireWritable, type DataFolder } from '../store/data-folder';
import { Crawls } from './crawls';
import { inReader } from './reader';

/** The file by which one lab gives a finished crawl to another. */
export class CrawlFiles {
  constructor(
    private readonly folder: DataFolder,
    private readonly crawls: Crawls,
  ) {}

  /** Of the latest crawl if none is named. */
  async export(crawlId?: number): Promise<{ crawl: CrawlSummary; bytes: Uint8Array }> {
    const crawl = this.crawls.finished(crawlId, 'A crawl file');
    return { crawl, bytes: await inReader((reader) => reader.exportCrawl(this.folder, crawl)) };
  }

  async import(bytes: Uint8Array): Promise<CrawlImport> {
    requireWritable(this.folder);
    const { id, ...result } = await inReader((reader) => reader.importCrawl(this.folder, bytes));
    this.crawls.emit('complete', id);
    this.crawls.emit('change');
    return { crawl: this.crawls.get(id), ...result };
  }
}
