import { unavailable } from '../../shared/basics/errors';
import type { CrawlSummary } from '../../shared/crawls/crawls';
import type { Hold } from '../../shared/crawls/holds';
import { describeRemovalProgress } from '../../shared/settings/backups';
import type { App } from '../app/app';
import type { Crawls, RunningCrawl } from '../app/crawls';
import { describeCrawl, holdNote, paceLine, rangeBars } from './crawl-view';
import { clipped, note, onStopSignal, show } from './terminal';

const LOG_EVERY_MS = 10_000;

/** A crawl's progress on standard error: bars that redraw in a terminal, and a line now and then in a log. */
export class ProgressView {
  private linesDrawn = 0;
  private loggedAt = performance.now();
  private hold: Hold | null = null;

  readonly show = (crawl: CrawlSummary): void => {
    const hold = crawl.live?.hold ?? null;
    if (hold !== this.hold) this.say((crawl.live && holdNote(crawl.live)) ?? 'The crawl continues as usual.');
    this.hold = hold;
    if (process.stderr.isTTY) {
      const lines = [...rangeBars(crawl), paceLine(crawl)].map((line) =>
        clipped(line, (process.stderr.columns || 80) - 1),
      );
      this.say(lines.join('\n'));
      this.linesDrawn = lines.length;
    } else if (performance.now() - this.loggedAt > LOG_EVERY_MS) {
      this.loggedAt = performance.now();
      note(paceLine(crawl));
    }
  };

  say(message: string): void {
    this.clear();
    note(message);
  }

  readonly clear = (): void => {
    if (this.linesDrawn > 0) process.stderr.write(`\r\x1b[${this.linesDrawn}A\x1b[J`);
    this.linesDrawn = 0;
  };
}

/** Shows this process's crawl to its end or its pause, and prints the totals. */
export async function followCrawl(crawls: Crawls, running: RunningCrawl): Promise<void> {
  const view = new ProgressView();
  onStopSignal(() => {
    crawls.pause(running.id);
    view.say(
      'Pausing after the domains that are in progress. Press Ctrl-C again to stop at once, which leaves them unprocessed.',
    );
  });
  show(await crawls.follow(running.id, view.show).finally(view.clear), describeCrawl);
  if (running.failure) throw unavailable(running.failure);
}

const EVERY_MS = 1_000;

/** Says on standard error how far a removal has come, once it has taken a second. */
export function withRemovalProgress<Result>({ backups }: App, work: Promise<Result>): Promise<Result> {
  let shown = '';
  const timer = setInterval(() => {
    const progress = backups.removalProgress();
    const text = progress ? describeRemovalProgress(progress) : shown;
    if (text !== shown) note((shown = text));
  }, EVERY_MS);
  return work.finally(() => clearInterval(timer));
}
