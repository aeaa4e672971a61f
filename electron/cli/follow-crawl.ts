import { Problem } from '../../shared/basics/errors';
import type { Crawls, RunningCrawl } from '../app/crawls';
import { describeCrawl } from './crawl-view';
import { show, type CommonOptions } from './options';
import { ProgressView } from './progress';
import { onStopSignal } from './stop-signals';

/** Shows this process's crawl to its end or its pause, and prints the totals. */
export async function followCrawl(
  crawls: Crawls,
  running: RunningCrawl,
  options: CommonOptions,
): Promise<void> {
  const view = new ProgressView();
  onStopSignal(() => {
    crawls.pause(running.id);
    view.say(
      'Pausing after the domains that are in progress. Press Ctrl-C again to stop at once, which leaves them unprocessed.',
    );
  });
  show(options, await crawls.follow(running.id, view.show).finally(view.clear), describeCrawl);
  if (running.failure) throw new Problem('unavailable', running.failure);
}
