import { EventEmitter } from 'node:events';
import { IDLE_SNAPSHOT, type LiveSnapshot } from '../../shared/api/console';
import type { CrawlSummary } from '../../shared/crawls/crawls';
import { messageOf } from '../../shared/basics/errors';
import type { RunningCrawl } from '../app/crawls';
import type { App } from '../app/app';

const TICK_MS = 500;
const MOST_POINTS = 240;

/** Looks at one data folder twice a second, on behalf of every window and of the shell. */
export class Monitor extends EventEmitter<{
  change: [LiveSnapshot];
  ended: [CrawlSummary];
  removed: [];
  closed: [];
}> {
  snapshot: LiveSnapshot = IDLE_SNAPSHOT;
  private readonly ticker = setInterval(() => this.look(), TICK_MS);
  private pointEveryMs = 1_000;
  private failure: string | null = null;

  constructor(private readonly app: App) {
    super();
    this.setMaxListeners(0);
    app.crawls.on('running', (running) => this.follow(running)).on('change', () => this.look());
    this.look();
  }

  /** Reports how a crawl of this process ends. Nobody else awaits it. */
  private follow(running: RunningCrawl): void {
    this.failure = null;
    this.look();
    running.done.then(
      (crawl) => {
        this.failure = running.failure;
        this.emit('ended', crawl);
      },
      (error: unknown) => (this.failure = messageOf(error)),
    );
  }

  look(): void {
    let next: LiveSnapshot;
    try {
      const { crawls, desk, visits, settings, backups } = this.app;
      visits.questions.followBrowsers();
      const questions = visits.questions.all();
      const activity = crawls.activity();
      const removals = desk.removals.count();
      const overdueCases = desk.cases.countOverdue();
      next = {
        ...activity,
        throughput: this.throughputWith(activity.running),
        questions,
        overdueCases,
        revision: [
          activity.revision,
          removals,
          overdueCases,
          desk.optOuts.revision(),
          settings.revision(),
          ...questions.map(({ question }) => question.id),
        ].join(' '),
        removals,
        removalProgress: backups.removalProgress(),
        failure: this.failure,
      };
    } catch {
      // The database is unreadable just now, as when descriptors run out. The next look will tell.
      return;
    }
    const last = this.snapshot;
    if (next.removals !== last.removals) this.emit('removed');
    const isMoving = next.running ?? next.removalProgress ?? last.removalProgress;
    if (!isMoving && next.revision === last.revision && next.failure === last.failure) return;
    this.snapshot = next;
    this.emit('change', next);
  }

  close(): void {
    clearInterval(this.ticker);
    this.emit('closed');
  }

  /** A long crawl keeps its whole course in view, at a coarser grain. */
  private throughputWith(running: CrawlSummary | null): LiveSnapshot['throughput'] {
    const before = this.snapshot.throughput;
    if (!running?.live) return before;
    const isSameRun = before?.crawlId === running.id && this.snapshot.running !== null;
    let points = isSameRun ? before.points : [];
    if (!isSameRun) this.pointEveryMs = 1_000;
    const at = Date.now();
    if (Math.abs(at - (points.at(-1)?.at ?? 0)) < this.pointEveryMs - TICK_MS / 2) return before;
    if (points.length >= MOST_POINTS) {
      points = points.filter((_, index) => index % 2 === 0);
      this.pointEveryMs *= 2;
    }
    return {
      crawlId: running.id,
      points: [...points, { at, rate: Math.round(running.live.rate), inFlight: running.live.inFlight }],
    };
  }
}
