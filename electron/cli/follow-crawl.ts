import type { CrawlSummary } from '../../shared/crawls';
import { Problem } from '../../shared/errors';
import type { Crawls, RunningCrawl } from '../crawl/crawls';
import { describeCrawl } from './crawl-view';
import type { CommonOptions } from './options';
import { ProgressView } from './progress';
import { onStopSignal } from './stop-signals';
import { print, printJson } from './terminal';

export function printCrawl(crawl: CrawlSummary, options: CommonOptions & { details?: boolean }): void {
  if (options.json) printJson(crawl);
  else print(describeCrawl(crawl, options.details ?? false));
}

/** Shows this process's crawl to its end or its pause, and prints the totals. */
export async function followCrawl(
  crawls: Crawls,
  { id, done }: RunningCrawl,
  options: CommonOptions,
): Promise<CrawlSummary> {
  const view = new ProgressView();
  onStopSignal(() => {
    crawls.pause(id);
    view.say(
      'Pausing: the domains under way are being finished. Another Ctrl-C stops at once, and leaves them unprocessed.',
    );
  });
  const ticker = setInterval(() => view.show(crawls.get(id)), process.stderr.isTTY ? 250 : 1_000);
  const crawl = await done.finally(() => {
    clearInterval(ticker);
    view.clear();
  });
  printCrawl(crawl, options);
  if (crawl.runs.at(-1)?.endedAt === null) {
    throw new Problem(
      'unavailable',
      'The last results could not be stored, and count as unprocessed. Mend the disk or the lock, then resume.',
    );
  }
  return crawl;
}
