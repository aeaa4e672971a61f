import { monitorEventLoopDelay } from 'node:perf_hooks';
import { rangeOf } from '../../shared/census/ranges';
import type { RunConditions } from '../../shared/crawls/conditions';
import type { CrawlState, HoldState, LiveStatus, RecentDomain } from '../../shared/crawls/crawls';
import type { NetworkSettings } from '../../shared/settings/settings';
import type { Clock } from '../base/clock';
import { checkDomain, type CheckContext } from '../census/check';
import { Network, type RateLimits } from '../net/network';
import { resolverFilters } from '../net/dns/resolver-habits';
import { SiteSession } from '../net/site-session';
import type { LedgerEntry, LedgerReply } from '../store/crawl-ledger';
import type { StorageFault } from '../store/sqlite';
import { Claims } from './claims';
import { Dispatcher } from './dispatcher';
import { InterruptionLog } from './interruption-log';
import { RateMeter } from './rate-meter';
import { RecentDomains } from './recent-domains';
import type { SeedQueue } from './seed-queue';
import { Throttle } from './throttle';

export interface CrawlerStatus {
  live: LiveStatus;
  recent: RecentDomain[];
}

export interface CrawlerParts extends Pick<CheckContext, 'bot' | 'optOutFor'> {
  seeds: SeedQueue;
  write: (entry: LedgerEntry) => Promise<LedgerReply>;
  settings: NetworkSettings;
  clock: Clock;
  limits: RateLimits;
  /** Null to go without a control. */
  controlHost: string | null;
  /** How many domains have no result yet. */
  remaining: number;
  onStatus: (status: CrawlerStatus) => void;
}

function reportBug(error: unknown): void {
  console.error('A check failed inside Canvass, and its domain counts as unprocessed:', error);
}

const TICK_MS = 25;
const WRITE_EVERY_MS = 250;
const READY = 200;
/** While this many claimed domains wait for a slot, the next claims can wait for more to join them. */
const ENOUGH_IN_LINE = 16;
/** Other processes take the write lock for moments, which is no fault. */
const LOCK_PATIENCE_MS = 2_000;
const LAST_WRITE_PATIENCE_MS = 10_000;
const FAILURE_RUN = 200;
const LOOP_SAMPLE_MS = 10;

/** One run of a crawl: it hands seeds to the dispatcher, and writes down its claims and what comes back. */
export class Crawler {
  private readonly recent = new RecentDomains();
  private readonly interruptions = new InterruptionLog();
  private readonly meter = new RateMeter();
  private readonly loopDelay = monitorEventLoopDelay({ resolution: LOOP_SAMPLE_MS });
  private readonly claims = new Claims();
  private readonly network: Network;
  private readonly throttle: Throttle;
  private readonly dispatcher: Dispatcher;
  private settledCount = 0;
  private recalledCount = 0;
  private writtenAt = -Infinity;
  private reportedAt = -Infinity;
  private storageFault: { hold: StorageFault; since: number } | null = null;
  private filterCheck: Promise<void> | null = null;
  private resolverFilters = false;
  private pausing = false;

  constructor(private readonly parts: CrawlerParts) {
    const { settings, clock, limits, bot, controlHost, optOutFor } = parts;
    this.network = new Network(settings, {
      clock,
      limits,
      onBreak: (lastedMs) => this.interruptions.noteStall(lastedMs),
    });
    this.network.judge.callWitness(controlHost);
    this.throttle = new Throttle(this.network);
    this.dispatcher = new Dispatcher({
      network: this.network,
      claims: this.claims,
      throttle: this.throttle,
      startCheck: (name, owner) => {
        const session = new SiteSession(this.network, owner);
        return { session, end: checkDomain(name, { bot, optOutFor, session }) };
      },
      onBug: reportBug,
      onSettled: ({ seed, result }) => {
        this.settledCount++;
        if (typeof result !== 'string') this.recent.add(seed.name, rangeOf(seed.rank), result);
      },
    });
  }

  /** Runs from `opened` to its end or its pause. Gives what kept its last write from the store, if anything did. */
  async run(opened: Promise<unknown>): Promise<StorageFault | null> {
    try {
      await opened;
      this.loopDelay.enable();
      while (!this.isDrained()) {
        await this.step();
        await this.parts.clock.sleep(TICK_MS);
      }
      await this.filterCheck;
      return await this.writeEnd();
    } finally {
      this.dispatcher.recall();
      this.loopDelay.disable();
      this.throttle.lift();
      this.network.close();
    }
  }

  /** Domains that have been sent a request finish their check. The rest wait for the next run. */
  pause(): void {
    this.pausing = true;
    this.recalledCount += this.dispatcher.recall();
    this.network.judge.stopWaiting();
  }

  /** The machine is about to sleep, so no failure that spans this moment is a site's. */
  suspend(): void {
    this.network.awake.markBreak();
    this.pause();
  }

  private live(): LiveStatus {
    return {
      rate: this.meter.perSecond(),
      inFlight: this.network.slots.inUse,
      secondsLeft: this.meter.secondsFor(this.parts.remaining - this.settledCount),
      ...(this.hold() ?? { hold: null, cause: null }),
      pausing: this.pausing,
      loopDelayMs: Math.max(0, Math.round(this.loopDelay.percentile(99) / 1e6) - LOOP_SAMPLE_MS),
    };
  }

  private isDrained(): boolean {
    const { activeCount, readyCount } = this.dispatcher;
    return activeCount === 0 && (this.pausing || (readyCount === 0 && this.parts.seeds.isEmpty));
  }

  private hold(): HoldState | null {
    const fault = this.storageFault;
    if (fault && (fault.hold === 'disk-full' || this.parts.clock.now() - fault.since > LOCK_PATIENCE_MS))
      return { hold: fault.hold, cause: null };
    const hold =
      this.throttle.reason ?? (this.dispatcher.failuresInARow >= FAILURE_RUN ? 'failure-run' : null);
    return this.network.judge.hold() ?? (hold && { hold, cause: null });
  }

  private conditions(): RunConditions {
    const { trust, judge, watch } = this.network;
    return {
      trust: trust.record,
      control: judge.controlTally,
      resolver: { rewrites: watch.resolverRewrites, filters: this.resolverFilters },
    };
  }

  private async step(): Promise<void> {
    const { dispatcher, network } = this;
    const seeds = await this.parts.seeds.take(this.pausing ? 0 : READY - dispatcher.readyCount);
    const now = this.parts.clock.now();
    this.throttle.adjust(now);
    const hold = this.hold()?.hold ?? null;
    this.interruptions.setHold(hold);
    dispatcher.isOpen = !this.pausing && hold !== 'disk-full' && hold !== 'database-locked';
    dispatcher.add(seeds);
    if (this.pausing) this.pause();
    // By then the resolver is known to answer.
    if (this.settledCount > 0)
      this.filterCheck ??= resolverFilters(network).then((filters) => void (this.resolverFilters = filters));

    const isUrgent = network.slots.waiting < ENOUGH_IN_LINE && !this.storageFault && this.claims.canGrant();
    if (!isUrgent && now - this.writtenAt < WRITE_EVERY_MS) return;
    this.meter.record(now, this.settledCount);
    await this.write('running');
  }

  /** If the store refuses, all stays in memory for the next try. */
  private async write(state: CrawlState): Promise<void> {
    const { write, clock, onStatus } = this.parts;
    const live = this.live();
    this.writtenAt = clock.now();
    if (this.writtenAt - this.reportedAt >= WRITE_EVERY_MS) {
      this.reportedAt = this.writtenAt;
      onStatus({ live, recent: this.recent.all() });
    }
    const reply = await write({
      changes: this.claims.changes(),
      interruptions: this.interruptions.changes(),
      conditions: this.conditions(),
      state,
      live: state === 'running' ? live : null,
    });
    this.storageFault = reply.fault && { hold: reply.fault, since: this.storageFault?.since ?? clock.now() };
    if (reply.fault) return;
    this.claims.markWritten();
    this.interruptions.markWritten();
    if (reply.isPauseRequested && state === 'running') this.pause();
  }

  private async writeEnd(): Promise<StorageFault | null> {
    this.recalledCount += this.dispatcher.recall();
    const state = this.recalledCount === 0 && this.parts.seeds.isEmpty ? 'finished' : 'paused';
    let giveUpAt = Infinity;
    for (;;) {
      this.interruptions.setHold(null);
      await this.write(state);
      if (!this.storageFault) return null;
      // Only someone who asked to stop is kept waiting no longer. What is unwritten is then unprocessed.
      if (this.pausing) giveUpAt = Math.min(giveUpAt, this.parts.clock.now() + LAST_WRITE_PATIENCE_MS);
      if (this.parts.clock.now() > giveUpAt) return this.storageFault.hold;
      this.interruptions.setHold(this.hold()?.hold ?? null);
      await this.parts.clock.sleep(WRITE_EVERY_MS);
    }
  }
}
