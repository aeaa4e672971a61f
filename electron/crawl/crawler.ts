import { monitorEventLoopDelay } from 'node:perf_hooks';
import { sum } from '../../shared/basics/collections';
import { SLOTS } from '../../shared/census/method';
import { rangeOf } from '../../shared/census/ranges';
import type { KeyDirectoryState, RunConditions } from '../../shared/crawls/conditions';
import type { CrawlState, LiveStatus, RecentDomain } from '../../shared/crawls/crawls';
import {
  PROVIDER_HOLDS,
  WAITING_HOLDS,
  holdFor,
  type Hold,
  type HoldState,
  type ProviderWait,
} from '../../shared/crawls/holds';
import { checkDomain, type Job } from '../census/check';
import { createFetching } from '../fetch/fetching';
import type { LoadMeter } from '../fetch/load-meter';
import { SiteSession } from '../fetch/site-session';
import { HealthMonitor } from '../health/monitor';
import { localHold, policySiteHold } from '../health/name-fault';
import { DISPATCH, PATIENCE, STATUS, WRITING } from '../health/tuning';
import type { WriterEntry, WriterReply } from '../store/crawl-writer';
import type { StorageFault } from '../store/sqlite';
import { Claims } from './claims';
import { Dispatcher } from './dispatcher';
import { InterruptionLog } from './interruption-log';
import { RateMeter, RecentDomains, providerWaits } from './live-figures';
import type { TargetQueue } from './target-queue';
import { Throttle } from './throttle';

export interface CrawlerStatus {
  live: LiveStatus;
  recent: RecentDomain[];
}

export interface RunEnd {
  /** What kept its last write from the database, if anything did. */
  fault: StorageFault | null;
  /** It was unattended, and paused because the rest would take too long. The caller finishes it. */
  isCutShort: boolean;
}

export interface CrawlerParts extends Job {
  targets: Pick<TargetQueue, 'take' | 'isEmpty'>;
  write: (entry: WriterEntry) => Promise<WriterReply>;
  cpuLoad: () => number;
  /** Null to make no connectivity check. */
  policyHost: string | null;
  /** The operator has said that the sites which fail at the start of this run really are down. */
  failuresConfirmed: boolean;
  isUnattended: boolean;
  keyDirectory?: KeyDirectoryState;
  /** How many domains have no result yet. */
  remaining: number;
  onStatus: (status: CrawlerStatus) => void;
}

/** One run of a crawl: it hands targets to the dispatcher, and writes down its claims and what comes back. */
export class Crawler {
  private readonly recent = new RecentDomains();
  private readonly meter = new RateMeter();
  private readonly loopDelay = monitorEventLoopDelay({ resolution: STATUS.loopSampleMs });
  private readonly claims = new Claims();
  private readonly load: LoadMeter;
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
  private isCutShort = false;
  private workedAt: number;
  private status: LiveStatus | null = null;

  constructor(private readonly parts: CrawlerParts) {
    const { transport, clock, limits, bot, optOutFor, cpuLoad, policyHost, failuresConfirmed } = parts;
    const health = new HealthMonitor(transport, policyHost, failuresConfirmed ? 'once-served' : 'always');
    const fetching = createFetching(parts, health);
    this.health = health;
    this.load = fetching.load;
    this.workedAt = clock.now();
    this.interruptions = new InterruptionLog(clock);
    transport.awake.onBreak = (lastedMs) => this.interruptions.noteStall(lastedMs);
    this.throttle = new Throttle(fetching, cpuLoad);
    this.dispatcher = new Dispatcher({
      ...fetching,
      claims: this.claims,
      throttle: this.throttle,
      openSession: (owner) => new SiteSession(fetching, owner),
      check: (name, session) => checkDomain(name, { bot, optOutFor, session }),
      onSettled: ({ target, result }) => {
        this.settledCount++;
        if (typeof result !== 'string') this.recent.add(target.name, rangeOf(target.rank), result);
        else if (result === 'local') this.interruptions.explain(Math.max(0, clock.now() - health.faultSince));
      },
    });
    health.hasOtherWork = limits.addresses.hasOtherWork = () => this.dispatcher.hasWork;
  }

  /** Runs from `opened` to its end or its pause. */
  async run(opened: Promise<unknown>): Promise<RunEnd> {
    try {
      await Promise.all([opened, this.health.checkFirst()]);
      this.loopDelay.enable();
      while (!this.isDrained()) {
        await this.step();
        await this.parts.clock.sleep(DISPATCH.tickMs);
      }
      await this.filterCheck;
      return { fault: await this.writeEnd(), isCutShort: this.isCutShort };
    } finally {
      this.dispatcher.recall();
      this.loopDelay.disable();
      this.parts.limits.addresses.hasOtherWork = () => false;
      // Probes share the slots, and outlive the crawl.
      this.parts.limits.slots.resize(SLOTS);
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

  private live(waits: ProviderWait[], state: HoldState | null): LiveStatus {
    const waiting = sum(waits, ({ domains }) => domains);
    const forOthers = this.meter.secondsFor(this.parts.remaining - this.settledCount - waiting);
    return {
      rate: this.meter.perSecond(),
      inFlight: this.parts.limits.slots.inUse,
      waiting,
      secondsLeft:
        waiting > 0 && !this.health.isDown
          ? Math.max(forOthers ?? 0, ...waits.map(({ seconds }) => seconds))
          : forOthers,
      hold: state?.hold ?? null,
      cause: state?.cause ?? null,
      pausing: this.pausing,
      loopDelayMs: Math.max(0, Math.round(this.loopDelay.percentile(99) / 1e6) - STATUS.loopSampleMs),
    };
  }

  private isDrained(): boolean {
    return this.dispatcher.unfinishedCount === 0 && (this.pausing || this.parts.targets.isEmpty);
  }

  private get isListRead(): boolean {
    return this.dispatcher.readyCount === 0 && this.parts.targets.isEmpty;
  }

  /** A lock that another process holds for a moment is no fault. */
  private storageHold(now: number): StorageFault | null {
    if (!this.storageFault) return null;
    const { hold, since } = this.storageFault;
    return hold === 'disk-full' || now - since > WRITING.lockPatienceMs ? hold : null;
  }

  private hold(waits: ProviderWait[], now: number): HoldState | null {
    const plain = (hold: Hold | null): HoldState | null => hold && { hold, cause: null };
    const local = plain(this.storageHold(now)) ?? localHold(this.health, now) ?? plain(this.throttle.reason);
    return local ?? this.notice(waits);
  }

  /** What the operator should know although nothing is wrong on this side. */
  private notice(waits: ProviderWait[]): HoldState | null {
    const { domains: many, seconds: long } = STATUS.noticed;
    const isAllThatIsLeft = this.isListRead || this.dispatcher.parked.isFull;
    this.hasBusyTail ||= isAllThatIsLeft && waits.some(({ seconds }) => seconds > long);
    const wait =
      waits.find(({ state, domains }) => state !== 'busy' && domains >= many) ??
      (isAllThatIsLeft && this.hasBusyTail && waits[0]);
    return wait ? holdFor(wait, waits) : policySiteHold(this.health);
  }

  /** A scheduler's crawl must not hang. */
  private endIfHopeless({ hold, secondsLeft }: LiveStatus, now: number): void {
    if (!hold || !WAITING_HOLDS.has(hold)) this.workedAt = now;
    this.isCutShort =
      this.isListRead &&
      hold !== null &&
      PROVIDER_HOLDS.has(hold) &&
      (secondsLeft ?? 0) > PATIENCE.unattendedTailSeconds;
    if (this.isCutShort || now - this.workedAt > PATIENCE.unattendedLocalMs) this.pause();
  }

  private conditions(): RunConditions {
    const { checks, log } = this.health;
    return {
      trust: this.parts.transport.trust,
      control: checks.tally,
      resolver: { rewrites: log.forged.size > 0, filters: this.resolverFilters },
      load: { ...this.load.totals, dnsChecks: checks.dnsCount },
      providerSeconds: Math.round(this.parts.limits.addresses.busiestSeconds),
      keyDirectory: this.parts.keyDirectory,
      ...(this.parts.failuresConfirmed && { failuresConfirmed: true }),
    };
  }

  private async step(): Promise<void> {
    const { dispatcher, health } = this;
    const { limits } = this.parts;
    const ahead = Math.min(DISPATCH.mostReady, DISPATCH.ready * 2 ** (health.everything.surge?.misses ?? 0));
    const targets = await this.parts.targets.take(
      this.pausing ? 0 : Math.max(0, ahead - dispatcher.readyCount),
    );
    const now = this.parts.clock.now();
    this.throttle.adjust(now);
    dispatcher.isOpen = !this.pausing && !this.storageHold(now);
    dispatcher.add(targets);
    if (this.pausing) this.pause();
    if (this.settledCount > 0 && !health.isDown)
      this.filterCheck ??= health.checks
        .filterHabit()
        .then(({ filters }) => void (this.resolverFilters = filters));

    const isUrgent =
      limits.slots.waiting < WRITING.enoughInLine && !this.storageFault && this.claims.canGrant();
    if (!isUrgent && now - this.writtenAt < WRITING.everyMs) return;
    this.meter.record(now, this.settledCount);
    await this.write('running');
  }

  private report(now: number): void {
    const { unfinishedCount, readyCount } = this.dispatcher;
    const { limits, remaining } = this.parts;
    this.reportedAt = now;
    const growth = Math.max(1, remaining / Math.max(1, this.settledCount + unfinishedCount - readyCount));
    const waits = providerWaits(limits.addresses.busyLines, now, growth, this.load.requestsADomain);
    const hold = this.hold(waits, now);
    this.status = this.live(waits, hold);
    this.interruptions.setHold(hold);
    this.parts.onStatus({ live: this.status, recent: this.recent.all() });
    if (this.parts.isUnattended && !this.pausing) this.endIfHopeless(this.status, now);
  }

  /** If the write fails, everything stays in memory for the next try. */
  private async write(state: CrawlState): Promise<void> {
    const { write, clock } = this.parts;
    this.writtenAt = clock.now();
    if (this.writtenAt - this.reportedAt >= WRITING.everyMs) this.report(this.writtenAt);
    if (state !== 'running') this.interruptions.setHold(null);
    const reply = await write({
      changes: this.claims.changes(),
      interruptions: this.interruptions.changes(),
      conditions: this.conditions(),
      state,
      live: state === 'running' ? this.status : null,
    });
    this.storageFault = reply.fault && { hold: reply.fault, since: this.storageFault?.since ?? clock.now() };
    if (reply.fault) return;
    this.claims.markWritten();
    this.interruptions.markWritten();
    if (reply.isPauseRequested && state === 'running') this.pause();
  }

  private async writeEnd(): Promise<StorageFault | null> {
    this.recalledCount += this.dispatcher.recall();
    this.parts.limits.addresses.sweep(this.parts.clock.now());
    const state = this.recalledCount === 0 && this.parts.targets.isEmpty ? 'finished' : 'paused';
    let giveUpAt = Infinity;
    for (;;) {
      await this.write(state);
      if (!this.storageFault) return null;
      // Only someone who asked to stop is kept waiting no longer. What is unwritten is then unprocessed.
      if (this.pausing) giveUpAt = Math.min(giveUpAt, this.parts.clock.now() + WRITING.lastPatienceMs);
      if (this.parts.clock.now() > giveUpAt) return this.storageFault.hold;
      await this.parts.clock.sleep(WRITING.everyMs);
    }
  }
}
