import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CrawlState, Hold, LiveStatus } from '../../shared/crawls';
import { MAX_CLAIMED } from '../../shared/method';
import type { NetworkSettings } from '../../shared/settings';
import type { Bot } from '../census/check';
import type { OptOuts } from '../desk/opt-outs';
import { Network, type Manners } from '../net/network';
import type { CrawlLedger, Seed, Settled } from '../store/crawl-ledger';
import { storageFaultOf } from '../store/sqlite';
import { Dispatcher } from './dispatcher';
import { InterruptionLog } from './interruption-log';
import { RateMeter } from './rate-meter';
import { RecentDomains } from './recent-domains';
import type { SeedQueue } from './seed-queue';

export interface CrawlerParts {
  seeds: SeedQueue;
  ledger: CrawlLedger;
  settings: NetworkSettings;
  manners: Manners;
  bot: Bot;
  optOuts: OptOuts;
  /** How many domains have no result yet. */
  remaining: number;
  onBug: (error: unknown) => void;
}

const TICK_MS = 50;
const WRITE_EVERY_MS = 250;
/** Claims are topped up between these marks. Whatever is claimed, a crash can cost. */
const READY_LOW = 100;
const READY_HIGH = 200;
/** Other processes take the write lock for moments, which is no fault. */
const LOCK_PATIENCE_MS = 2_000;
const LAST_WRITE_PATIENCE_MS = 10_000;
const FAILURE_RUN = 200;
const LOOP_SAMPLE_MS = 10;

/** One run of a crawl: it claims seeds, hands them to the dispatcher, and writes down what comes back. */
export class Crawler {
  readonly recent = new RecentDomains();
  private readonly interruptions = new InterruptionLog();
  private readonly meter = new RateMeter();
  private readonly loopDelay = monitorEventLoopDelay({ resolution: LOOP_SAMPLE_MS });
  private readonly network: Network;
  private readonly dispatcher: Dispatcher;
  private settled: Settled[] = [];
  private released: Seed[] = [];
  /** Claimed in the database, but not yet known to be on the disk. */
  private unsynced: Seed[] = [];
  private settledCount = 0;
  private writtenAt = -Infinity;
  private storageFault: { hold: Hold; since: number } | null = null;
  private pausing = false;

  constructor(private readonly parts: CrawlerParts) {
    const { settings, manners, bot, optOuts, onBug } = parts;
    this.network = new Network(settings, manners, (lastedMs) => this.interruptions.noteStall(lastedMs));
    this.dispatcher = new Dispatcher(
      this.network,
      { bot, optOutFor: optOuts.entryFor },
      { onBug, onSettled: (settled) => this.collect(settled) },
    );
  }

  /** Resolves when the crawl has finished or paused, and all of it is written. */
  async run(): Promise<void> {
    this.loopDelay.enable();
    try {
      while (!this.isDrained()) {
        await this.step();
        await sleep(TICK_MS);
      }
      await this.writeEnd();
    } finally {
      this.dispatcher.recall();
      this.loopDelay.disable();
      this.network.close();
    }
  }

  /** Domains that have been sent a request finish their check. The rest wait for the next run. */
  pause(): void {
    this.pausing = true;
    this.released.push(...this.dispatcher.recall());
  }

  /** The machine is about to sleep, so no failure that spans this moment is a site's. */
  suspend(): void {
    this.network.clock.markBreak();
    this.pause();
  }

  live(): LiveStatus {
    return {
      rate: this.meter.perSecond(),
      inFlight: this.network.slots.inUse,
      secondsLeft: this.meter.secondsFor(this.parts.remaining - this.settledCount),
      hold: this.hold(),
      pausing: this.pausing,
      loopDelayMs: Math.max(0, Math.round(this.loopDelay.percentile(99) / 1e6) - LOOP_SAMPLE_MS),
    };
  }

  private isDrained(): boolean {
    const { activeCount, readyCount } = this.dispatcher;
    return (
      activeCount === 0 &&
      (this.pausing || (readyCount + this.unsynced.length === 0 && this.parts.seeds.isEmpty))
    );
  }

  private collect(settled: Settled): void {
    this.settled.push(settled);
    this.settledCount++;
    if (settled.result !== 'unprocessed') this.recent.add(settled.seed.name, settled.result);
  }

  private hold(): Hold | null {
    const fault = this.storageFault;
    if (fault && (fault.hold === 'disk-full' || performance.now() - fault.since > LOCK_PATIENCE_MS))
      return fault.hold;
    return (
      this.network.watch.hold() ?? (this.dispatcher.failuresInARow >= FAILURE_RUN ? 'failure-run' : null)
    );
  }

  private async step(): Promise<void> {
    const { dispatcher } = this;
    const now = performance.now();
    const hold = this.hold();
    this.interruptions.setHold(hold);
    dispatcher.throttle.adjust(hold, dispatcher.activeCount, now);
    dispatcher.isOpen = !this.pausing && hold !== 'disk-full' && hold !== 'database-locked';

    const wanted = await this.parts.seeds.peek(this.roomForClaims());
    if (wanted.length > 0 || now - this.writtenAt >= WRITE_EVERY_MS) {
      this.meter.record(now, this.settledCount);
      await this.write('running', this.pausing ? [] : wanted);
    }
    dispatcher.add(this.storageFault ? [] : this.unsynced.splice(0));
    if (this.pausing) this.pause();
  }

  private roomForClaims(): number {
    const waiting = this.dispatcher.readyCount + this.unsynced.length;
    if (this.pausing || waiting >= READY_LOW) return 0;
    // Settled domains do not count: the write that claims also stores their results.
    return Math.min(READY_HIGH - waiting, MAX_CLAIMED - waiting - this.dispatcher.activeCount);
  }

  /** If the store refuses, all stays in memory for the next try. */
  private async write(state: CrawlState, claimed: Seed[]): Promise<void> {
    const { ledger, seeds } = this.parts;
    const { settled, released } = this;
    this.writtenAt = performance.now();
    try {
      const live = state === 'running' ? this.live() : null;
      // Positions are given back only at the end: claiming takes them for granted in order.
      const entry = {
        claimed,
        settled,
        released: live ? [] : released,
        interruptions: this.interruptions.changes(),
        state,
        live,
      };
      ledger.write(entry, (results) => this.withoutOptedOutCards(results));
      this.settled = [];
      if (!live) this.released = [];
      this.interruptions.markWritten();
      seeds.drop(claimed.length);
      this.unsynced.push(...claimed);
      if (this.unsynced.length > 0 || !live) await ledger.sync();
      this.storageFault = null;
      if (live && ledger.isPauseRequested()) this.pause();
    } catch (error) {
      const hold = storageFaultOf(error);
      if (!hold) throw error;
      this.storageFault = { hold, since: this.storageFault?.since ?? performance.now() };
      if (hold === 'disk-full') ledger.tidy();
    }
  }

  /** An opt-out can arrive between a card's response and its storing. */
  private withoutOptedOutCards(settled: readonly Settled[]): Settled[] {
    const { optOuts } = this.parts;
    return settled.map(({ seed, result }) => {
      const isWithdrawn = result !== 'unprocessed' && result.card && optOuts.covering(seed.name);
      return { seed, result: isWithdrawn ? { outcome: 'opted-out', detail: null } : result };
    });
  }

  private async writeEnd(): Promise<void> {
    this.released.push(...this.dispatcher.recall(), ...this.unsynced.splice(0));
    const state = this.released.length === 0 && this.parts.seeds.isEmpty ? 'finished' : 'paused';
    let giveUpAt = Infinity;
    for (;;) {
      this.interruptions.setHold(null);
      await this.write(state, []);
      if (!this.storageFault) return;
      // Only someone who asked to stop is kept waiting no longer. What is unwritten is then unprocessed.
      if (this.pausing) giveUpAt = Math.min(giveUpAt, performance.now() + LAST_WRITE_PATIENCE_MS);
      if (performance.now() > giveUpAt) return;
      this.interruptions.setHold(this.hold());
      await sleep(WRITE_EVERY_MS);
    }
  }
}
