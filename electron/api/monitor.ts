import { EventEmitter } from 'node:events';
import { IDLE_SNAPSHOT, type LiveSnapshot } from '../../shared/console';
import type { CrawlSummary } from '../../shared/crawls';
import { messageOf } from '../../shared/errors';
import type { RunningCrawl } from '../crawl/crawls';
import type { Services } from '../services';

const TICK_MS = 500;
const MOST_POINTS = 240;

/** Looks at one data folder twice a second, on behalf of every window and of the shell. */
export class Monitor extends EventEmitter<{ change: [LiveSnapshot]; ended: [CrawlSummary]; closed: [] }> {
  snapshot: LiveSnapshot = IDLE_SNAPSHOT;
  private readonly ticker = setInterval(() => this.look(), TICK_MS);
  private pointEveryMs = 1_000;
  private failure: string | null = null;

  constructor(private readonly services: Services) {
    super();
    this.setMaxListeners(0);
    this.look();
  }

  /** Reports how a crawl of this process ends. Nobody else awaits it. */
  follow({ done }: RunningCrawl): void {
    this.failure = null;
    this.look();
    done.then(
      (crawl) => this.emit('ended', crawl),
      (error: unknown) => (this.failure = messageOf(error)),
    );
  }

  look(): void {
    let next: LiveSnapshot;
    try {
      const { crawls, optOuts } = this.services;
      const { running, paused, revision } = crawls.glance();
      const recent = running && crawls.recentDomains(running.id);
      next = {
        running,
        paused,
        throughput: this.throughputWith(running),
        recent,
        revision: `${revision} ${optOuts.revision()}`,
        failure: this.failure,
      };
    } catch {
      // The store is unreadable just now, as when descriptors run out. The next look will tell.
      return;
    }
    if (!next.running && next.revision === this.snapshot.revision && next.failure === this.snapshot.failure)
      return;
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
