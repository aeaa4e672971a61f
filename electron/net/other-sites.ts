import type { Inquiry, Testimony, Witness } from './witness';
import type { Clock } from '../base/clock';

/** Even where a third of all dials fail, this many in a row are no chance. */
const RUN = 20;
/** Time for a run to show itself. */
const RUN_ONSET_MS = 1_000;
/** A list can be all dead, so a run is waited out only for so long. */
const PATIENCE_MS = 30_000;
const POLL_MS = 100;

/** The witness of a crawl that has no control: a failure is in doubt if no other site could be reached either. */
export class OtherSites implements Witness {
  private failuresInARow = 0;
  private runStartedAt = 0;
  private runEndedAt = -Infinity;
  private reachedAt = -Infinity;
  private isClosed = false;

  constructor(private readonly clock: Clock) {}

  reached(): void {
    this.reachedAt = this.clock.now();
    if (this.failuresInARow >= RUN) this.runEndedAt = this.reachedAt;
    this.failuresInARow = 0;
  }

  /** A second dial to one site says nothing new about the path. */
  missed(isRedial: boolean): void {
    if (!isRedial && this.failuresInARow++ === 0) this.runStartedAt = this.clock.now();
  }

  isWaiting(): boolean {
    return this.failuresInARow >= RUN && this.clock.now() - this.runStartedAt < PATIENCE_MS;
  }

  async testify({ since, until, isRedial }: Inquiry): Promise<Testimony> {
    if (isRedial) return 'sound';
    let hasWaited = false;
    while (this.reachedAt < until && !this.isClosed) {
      hasWaited ||= this.isWaiting();
      if (!this.isWaiting() && this.clock.now() - until > RUN_ONSET_MS) break;
      await this.clock.sleep(POLL_MS);
    }
    return hasWaited || this.isWaiting() || this.runEndedAt > since ? 'doubtful' : 'sound';
  }

  close(): void {
    this.isClosed = true;
  }
}
