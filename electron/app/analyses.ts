import { AnalysisStore } from '../store/analysis-store';
import type { DataFolder } from '../store/data-folder';
import { storageFaultOf } from '../store/sqlite';
import { inReader } from './reader';

/** Sees to it that the analysis of each crawl's cards is stored, for searches and for SQL. */
export class Analyses {
  private latest: Promise<void> = Promise.resolve();

  constructor(
    private readonly folder: DataFolder,
    private readonly store: AnalysisStore,
    private readonly isRunning: (crawlId: number) => boolean,
  ) {}

  /** Of one crawl, or of all. It leaves out a crawl that is running, and one that a full or locked database cannot take. */
  update(crawlId?: number): Promise<void> {
    const next = async (): Promise<void> => {
      const ids = crawlId === undefined ? this.store.lacking() : this.store.has(crawlId) ? [] : [crawlId];
      for (const id of ids.filter((each) => !this.isRunning(each)))
        await inReader((reader) => reader.storeAnalysis(this.folder, id)).catch((error: unknown) => {
          if (!storageFaultOf(error)) throw error;
        });
    };
    return (this.latest = this.latest.then(next, next));
  }

  /** For a crawl that is now complete, so that its first search is quick too. If this fails, that search tries again and reports it. */
  prepare(crawlId: number): void {
    this.update(crawlId).catch(() => undefined);
  }

  async idle(): Promise<void> {
    await Promise.allSettled([this.latest]);
  }
}
