import { monitorEventLoopDelay } from 'node:perf_hooks';
import { rangeOf } from '../../shared/census/ranges';
import type { RunConditions, KeyDirectoryState } from '../../shared/crawls/conditions';
import {
  describeBusyAddresses,
  type CrawlState,
  type HoldState,
  type LiveStatus,
  type RecentDomain,
} from '../../shared/crawls/crawls';
import { MAX_CLAIMED } from '../../shared/census/method';
import type { Clock } from '../base/clock';
import { checkDomain, type CheckContext } from '../census/check';
import { LoadMeter } from '../fetch/load-meter';
import type { RateLimits } from '../fetch/site-sender';
import { SiteSession } from '../fetch/site-session';
import { Slots } from '../fetch/slots';
import { HealthMonitor } from '../health/monitor';
import { resolverFilters } from '../net/dns/resolver-habits';
import type { Transport } from '../net/transport';
import type { LedgerEntry, LedgerReply } from '../store/crawl-ledger';
import type { StorageFault } from '../store/sqlite';
import { Claims } from './claims';
import { Dispatcher } from './dispatcher';
import { InterruptionLog } from './interruption-log';
import type { BusyAddresses } from './parked-domains';
import { RateMeter } from './rate-meter';
import { RecentDomains } from './recent-domains';
import type { TargetQueue } from './target-queue';
import { Throttle } from './throttle';

export interface CrawlerStatus {
  live: LiveStatus;
  recent: RecentDomain[];
}

export interface CrawlerParts extends Pick<CheckContext, 'bot' | 'optOutFor'> {
  targets: Pick<TargetQueue, 'take' | 'isEmpty'>;
  write: (entry: LedgerEntry) => Promise<LedgerReply>;
  transport: Transport;
  originIntervalMs: number;
  cpuLoad: () => number;
  clock: Clock;
  limits: RateLimits;
  /** Null to make no connectivity check. */
  policyHost: string | null;
  /** The operator has said that the sites which fail at the start of this run really are down. */
  failuresConfirmed: boolean;
  keyDirectory?: KeyDirectoryState;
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
const NOTICED_WAIT_SECONDS = 5;
const LOOP_SAMPLE_MS = 10;

/** One run of a crawl: it hands targets to the dispatcher, and writes down its claims and what comes back. */
export class Crawler {
  private readonly recent = new RecentDomains();
  private readonly meter = new RateMeter();
  private readonly loopDelay = monitorEventLoopDelay({ resolution: LOOP_SAMPLE_MS });
  private readonly claims = new Claims();
  private readonly load = new LoadMeter();
  private readonly interruptions: InterruptionLog;
  private readonly health: HealthMonitor;
  private readonly throttle: Throttle;
  private readonly dispatcher: Dispatcher;
  private settledCount = 0;
  private recalledCount = 0;
  private writtenAt = -Infinity;
  private reportedAt = -Infinity;
  private storageFault: { hold: StorageFault; since: number } | null = null;
  private filterCheck: Promise<void> | null = null;
  private resolverFilters = false;
  private hasBusyTail = false;
  private pausing = false;

  constructor(private readonly parts: CrawlerParts) {
    const { transport, clock, limits, originIntervalMs, bot, optOutFor, cpuLoad } = parts;
    const openSites = new Slots(MAX_CLAIMED);
    const health = (this.health = new HealthMonitor(transport, parts.policyHost));
    health.log.failuresConfirmed = parts.failuresConfirmed;
    this.interruptions = new InterruptionLog(clock);
    transport.awake.onBreak = (lastedMs) => this.interruptions.noteStall(lastedMs);
    this.throttle = new Throttle({ health, awake: transport.awake, slots: limits.slots, openSites, cpuLoad });
    const sessionParts = { transport, health, limits, openSites, originIntervalMs, load: this.load };
    this.dispatcher = new Dispatcher({
      clock,
      health,
      addresses: limits.addresses,
      claims: this.claims,
      throttle: this.throttle,
      startCheck: (name, owner) => {
        const session = new SiteSession(sessionParts, owner);
        return { session, end: checkDomain(name, { bot, optOutFor, session }) };
      },
      onBug: reportBug,
      onSettled: ({ target, result }) => {
        this.settledCount++;
        if (typeof result !== 'string') this.recent.add(target.name, rangeOf(target.rank), result);
      },
    });
  }

  /** Runs from `opened` to its end or its pause. Gives what kept its last write from the database, if anything did. */
  async run(opened: Promise<unknown>): Promise<StorageFault | null> {
    try {
      await Promise.all([opened, this.health.checkFirst()]);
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
      this.health.close();
    }
  }

  /** Domains that have been sent a request finish their check. The rest wait for the next run. */
  pause(): void {
    this.pausing = true;
    this.recalledCount += this.dispatcher.recall();
  }

  /** The machine is about to sleep, so no failure that spans this moment is a site's. */
  suspend(): void {
    this.parts.transport.awake.markBreak();
    this.pause();
  }

  private live(): LiveStatus {
    const { remaining } = this.parts;
    const busy = this.busyAddresses();
    const secondsLeft = this.meter.secondsFor(remaining - this.settledCount - busy.domains);
    return {
      rate: this.meter.perSecond(),
      inFlight: this.parts.limits.slots.inUse,
      secondsLeft: busy.domains > 0 ? Math.max(secondsLeft ?? 0, busy.seconds) : secondsLeft,
      ...(this.hold() ?? { hold: null, cause: null }),
      pausing: this.pausing,
      loopDelayMs: Math.max(0, Math.round(this.loopDelay.percentile(99) / 1e6) - LOOP_SAMPLE_MS),
    };
  }

  private isDrained(): boolean {
    return this.dispatcher.unfinishedCount === 0 && (this.pausing || this.parts.targets.isEmpty);
  }

  /** The rest of the list is expected to favour the same addresses. */
  private busyAddresses(): BusyAddresses {
    const { unfinishedCount, readyCount, parked } = this.dispatcher;
    const met = this.settledCount + unfinishedCount - readyCount;
    return parked.summary(this.parts.clock.now(), Math.max(1, this.parts.remaining / Math.max(1, met)));
  }

  private hold(): HoldState | null {
    const fault = this.storageFault;
    if (fault && (fault.hold === 'disk-full' || this.parts.clock.now() - fault.since > LOCK_PATIENCE_MS))
      return { hold: fault.hold, cause: null };
    const hold = this.throttle.reason;
    return this.health.hold() ?? (hold && { hold, cause: null }) ?? this.notice();
  }

  /** What the operator should know although nothing is wrong with the crawl. */
  private notice(): HoldState | null {
    const { parked, readyCount } = this.dispatcher;
    if (parked.count > 0 && (parked.isFull || (readyCount === 0 && this.parts.targets.isEmpty))) {
      const { addresses, domains, seconds } = this.busyAddresses();
      // A wait that is over in moments is not worth a notice.
      this.hasBusyTail ||= seconds > NOTICED_WAIT_SECONDS;
      if (this.hasBusyTail)
        return { hold: 'busy-addresses', cause: describeBusyAddresses(domains, addresses) };
    }
    const cause = this.health.policySiteFault();
    return cause === null ? null : { hold: 'policy-site-down', cause };
  }

  private conditions(): RunConditions {
    const { checks, log } = this.health;
    return {
      trust: this.parts.transport.trust,
      control: checks.tally,
      resolver: { rewrites: log.forged.size > 0, filters: this.resolverFilters },
      load: { ...this.load.totals, dnsChecks: checks.dnsCount },
      keyDirectory: this.parts.keyDirectory,
      ...(log.failuresConfirmed && { failuresConfirmed: true }),
    };
  }

  private async step(): Promise<void> {
    const { dispatcher } = this;
    const { transport, limits } = this.parts;
    const targets = await this.parts.targets.take(this.pausing ? 0 : READY - dispatcher.readyCount);
    const now = this.parts.clock.now();
    this.throttle.adjust(now);
    const hold = this.hold()?.hold ?? null;
    this.interruptions.setHold(hold);
    dispatcher.isOpen = !this.pausing && hold !== 'disk-full' && hold !== 'database-locked';
    dispatcher.add(targets);
    if (this.pausing) this.pause();
    // By then the resolver is known to answer.
    if (this.settledCount > 0)
      this.filterCheck ??= resolverFilters(transport).then(
        (filters) => void (this.resolverFilters = filters),
      );

    const isUrgent = limits.slots.waiting < ENOUGH_IN_LINE && !this.storageFault && this.claims.canGrant();
    if (!isUrgent && now - this.writtenAt < WRITE_EVERY_MS) return;
    this.meter.record(now, this.settledCount);
    await this.write('running');
  }

  /** If the write fails, everything stays in memory for the next try. */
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
    const state = this.recalledCount === 0 && this.parts.targets.isEmpty ? 'finished' : 'paused';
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
