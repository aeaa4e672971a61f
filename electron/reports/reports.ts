import { Problem } from '../../shared/errors';
import { formatCount } from '../../shared/format';
import type { Comparison, Edition, EditionSummary } from '../../shared/reports';
import type { Crawls } from '../crawl/crawls';
import type { DataFolder } from '../store/data-folder';
import type { EditionStore } from '../store/edition-store';
import { runWorker } from '../threads';
import type { BuiltEdition } from './build-edition';
import type { ReportJob } from './reports-worker';

export class Reports {
  constructor(
    private readonly folder: DataFolder,
    private readonly store: EditionStore,
    private readonly crawls: Crawls,
  ) {}

  editions(): EditionSummary[] {
    return this.store.all();
  }

  edition(id: number): Edition & { zip: Buffer } {
    return this.store.get(id);
  }

  /** A crawl that has an edition gets that one back, as it was published, unless `anew` asks for another. */
  async publish(crawlId: number | undefined, anew: boolean): Promise<number> {
    const crawl = this.crawls.get(crawlId);
    const { id, state, listed, checked, unprocessed } = crawl;
    if (state !== 'finished') {
      const left = formatCount(listed - checked - unprocessed);
      throw new Problem(
        'bad-input',
        `Crawl ${id} is ${state}, with ${left} domains to go. An edition needs a finished crawl: the best-ranked domains are checked first, so a part would mislead.${state === 'paused' ? ' Resume it.' : ''}`,
      );
    }
    const published = anew ? null : this.store.latestOf(crawl);
    if (published !== null) return published;
    const { zip, ...content } = await runWorker<ReportJob, BuiltEdition>('reports-worker.cjs', {
      folder: this.folder,
      task: 'edition',
      crawl,
    });
    return this.store.add(crawl, content, zip);
  }

  compare(a: number, b: number): Promise<Comparison> {
    const { crawls, folder } = this;
    return runWorker<ReportJob, Comparison>('reports-worker.cjs', {
      folder,
      task: 'compare',
      a: crawls.get(a),
      b: crawls.get(b),
      all: crawls.all(),
    });
  }
}
