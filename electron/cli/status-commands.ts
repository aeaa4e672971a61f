import { Problem } from '../../shared/basics/errors';
import type { App } from '../app/app';
import { crawlsTable, describeCrawl } from './crawl-view';
import { addCommand, recordId, show, type CliCommand, type CommonOptions } from './options';
import { ProgressView } from './progress';

interface StatusOptions extends CommonOptions {
  all?: boolean;
  details?: boolean;
  watch?: boolean;
}

/** The commands for a crawl that another process runs, or that has stopped. */
export function addStatusCommands(program: CliCommand): void {
  addCommand(program, 'pause', 'pause the crawl that another process is running').appAction(
    async ({ crawls }, options: CommonOptions) => {
      const { running } = crawls.activity();
      if (!running) throw new Problem('not-found', 'No crawl is running in this data folder.');
      const view = new ProgressView();
      show(options, await crawls.stop(running.id, view.show).finally(view.clear), describeCrawl);
    },
  );

  addCommand(program, 'status', "show a crawl's progress and totals")
    .argument('[id]', 'the crawl (default: the latest)', recordId)
    .option('--details', 'break each outcome down')
    .option('--watch', 'follow a running crawl until it stops')
    .option('--all', 'list every crawl')
    .appAction(showStatus);
}

async function showStatus({ crawls }: App, id: number | undefined, options: StatusOptions): Promise<void> {
  if (options.all)
    return show(options, crawls.all(), (all) =>
      all.length > 0 ? crawlsTable(all) : 'There is no crawl in this data folder yet.',
    );
  const view = new ProgressView();
  const now = crawls.get(id);
  const crawl = options.watch ? await crawls.follow(now.id, view.show).finally(view.clear) : now;
  show(options, crawl, () => describeCrawl(crawl, options.details));
}
