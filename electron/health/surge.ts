// The one rule for faults that hit many sites. It runs for each address, for each network, and for everything.
//
// A failure is held until it is clear that it starts no surge. In a surge the scope stops, and one domain at a time
// tests it. If the failures stop, none of them is counted. If they continue while the scope serves other domains, or
// if the scope has never served us and its time is up, they are the sites' own.
import { getOrInsert } from '../../shared/basics/collections';
import { Evidence, Passes, logOdds, type FailureKind, type Run } from './evidence';
import { PATIENCE, SURGE, TEST } from './tuning';

export type Stage = 'dns' | 'connect' | 'request';

/** `mayBeRate` says that a limit on our rate can cause it. A status is an answer, and all else a lack of one. */
export const KINDS: Record<FailureKind, { stage: Stage; mayBeRate?: true; isStatus?: true }> = {
  'no-address': { stage: 'dns' },
  'no-answer': { stage: 'dns' },
  'non-public': { stage: 'dns' },
  'lost-connection': { stage: 'connect', mayBeRate: true },
  'bad-certificate': { stage: 'connect' },
  'no-response': { stage: 'request', mayBeRate: true },
  403: { stage: 'request', mayBeRate: true, isStatus: true },
  429: { stage: 'request', mayBeRate: true, isStatus: true },
  503: { stage: 'request', mayBeRate: true, isStatus: true },
};

/** A network's surge spans several addresses, and a surge of everything several networks. */
const LEVELS = {
  address: { fewest: SURGE.fewestDomains, largestPart: 1, mostFromOnePart: Infinity },
  network: { fewest: SURGE.fewestDomains, largestPart: SURGE.largestPart, mostFromOnePart: Infinity },
  everything: { fewest: SURGE.fewestEverywhere, largestPart: 1, mostFromOnePart: 1 },
};

export interface Domain {
  /** Whether it waits for as long as a fault or a busy address takes. */
  isPatient: boolean;
}

/** It counts against its site once no scope holds it, unless a scope has given it a `cause`. */
export interface SiteFailure {
  kind: FailureKind;
  domain: Domain;
  address: string | null;
  startedAt: number;
  weight: number;
  retryAfterMs: number;
  heldBy: Set<Scope>;
  cause: 'refused' | 'local' | null;
}

/** What a failure is to one scope. `part` is null if it is no news there, as for a domain that has failed before. */
export interface Report {
  part: string | Domain | null;
  /** The highest usual share of its kind in the scopes that it belongs to. */
  usual: number;
  /** When the latest surge of those scopes ended. Earlier failures are settled. */
  since: number;
  /** When the domain first failed so. Its later tries are among those of other dead sites, which says nothing. */
  firstAt: number;
}

export interface Surge extends Pick<Run, 'share' | 'usual'> {
  kind: FailureKind;
  /** When its first failure began, and when it was recognised. */
  since: number;
  stoppedAt: number;
  testAt: number;
  /** When its last failure asked for a longer pause than ours, if it did. */
  askedAt: number | null;
  tester: { domain: Domain; heardAt: number; wasServed: boolean } | null;
  /** Failed tests since the scope last served us, or since it stopped. */
  misses: number;
  hasServed: boolean;
  /** The tests that failed although the scope was serving, and the logarithm of the odds that the surge continues. */
  relapses: number;
  odds: number;
}

export class Scope {
  surge: Surge | null = null;
  servedAt = -Infinity;
  /** When its last surge ended. */
  endedAt = -Infinity;
  /** Set while its rate can go no lower. */
  isSlowest = false;
  readonly held = new Map<SiteFailure, { at: number; position: number; isNews: boolean }>();
  private doubtEndsAt = Infinity;
  private readonly passes = { dns: new Passes(), connect: new Passes(), request: new Passes() };
  private readonly evidence = new Map<FailureKind, Evidence>();

  constructor(
    private readonly level: keyof typeof LEVELS,
    /** For a surge whose failures have stopped. */
    private readonly onResume: (surge: Surge, now: number) => void,
  ) {}

  get hasHadSurge(): boolean {
    return this.doubtEndsAt < Infinity;
  }

  get cause(): 'refused' | 'local' {
    return this.level === 'everything' ? 'local' : 'refused';
  }

  usualShare(kind: FailureKind): number {
    return this.evidenceOf(kind).usual;
  }

  admits(domain: Domain): boolean {
    return !this.surge || this.surge.tester?.domain === domain;
  }

  /** Whether a failure is part of its surge. A block ends attempts in every stage, but a dead site must not prolong a local surge. */
  includes({ kind, startedAt }: SiteFailure): boolean {
    const { surge } = this;
    if (!surge || kind === surge.kind) return surge !== null;
    return !KINDS[kind].isStatus && (this.level !== 'everything' || startedAt < surge.stoppedAt);
  }

  isTestDue(now: number): boolean {
    return this.surge !== null && this.surge.tester === null && now >= this.surge.testAt;
  }

  startTest(domain: Domain, now: number): void {
    if (this.surge) this.surge.tester = { domain, heardAt: now, wasServed: false };
  }

  /** `isNews` is false for a domain that has passed this stage before. */
  passed(stage: Stage, domain: Domain, isNews: boolean, now: number): void {
    const { surge } = this;
    if (isNews) this.passes[stage].add(now);
    if (stage === 'request') this.servedAt = now;
    if (surge?.tester?.domain !== domain || KINDS[surge.kind].stage !== stage) return;
    surge.tester = { domain, heardAt: now, wasServed: true };
    [surge.hasServed, surge.misses] = [true, 0];
    // Many sites serve robots.txt and forbid the rest, so only a whole check shows that the 403s have stopped.
    if (surge.kind !== 403) this.endTest(domain, now);
  }

  /** For a domain whose check or test is over. A test that showed nothing is soon followed by another. */
  endTest(domain: Domain, now: number): void {
    const { surge } = this;
    if (surge?.tester?.domain !== domain) return;
    const { wasServed } = surge.tester;
    surge.tester = null;
    surge.testAt = Math.max(surge.testAt, now + (wasServed ? this.gapMs(surge) : TEST.firstPauseMs));
    if (wasServed) surge.odds += logOdds(false, surge.share, surge.usual);
    if (surge.odds < -Math.log(TEST.stoppedOdds))
      this.endSurge(this.isSlowest && surge.askedAt === null ? 'own' : 'stopped', now);
  }

  /** Returns whether the failure is part of a surge, which narrower scopes then need not hear of. */
  failed(failure: SiteFailure, { part, usual, since, firstAt }: Report, now: number): boolean {
    const { kind, startedAt, weight } = failure;
    const passes = this.passes[KINDS[kind].stage];
    const [position, end] = [passes.countAt(firstAt), passes.countAt(firstAt + SURGE.togetherMs)];
    if (usual < SURGE.highestShare || this.surge?.kind === kind) {
      this.held.set(failure, { at: now, position, isNews: part !== null });
      failure.heldBy.add(this);
    } else this.evidenceOf(kind).counted(weight);
    if (this.surge?.kind !== kind && part !== null) {
      const run = this.evidenceOf(kind).add(
        { position, end, startedAt, part, weight, usual },
        Math.max(since, now - SURGE.keptMs),
      );
      const { fewest, largestPart } = LEVELS[this.level];
      if (run && run.count >= fewest && run.largestPart <= largestPart * run.count)
        this.stop(kind, run.first.startedAt, now, run);
    }
    const { surge } = this;
    if (!surge || !this.includes(failure)) return false;
    if (kind === surge.kind || surge.tester?.domain === failure.domain) this.pauseAfter(surge, failure, now);
    this.releaseUnsent();
    return true;
  }

  stop(kind: FailureKind, since: number, now: number, run?: Run): void {
    const { usual, share } = run ?? { usual: this.usualShare(kind), share: 1 };
    const rise = Math.min(TEST.rise.most, Math.max(TEST.rise.least, (share - usual) / (1 - usual)));
    this.doubtEndsAt = Math.min(this.doubtEndsAt, now + PATIENCE.doubtMs);
    this.surge = {
      kind,
      usual,
      share: usual + rise * (1 - usual),
      since: Math.min(since, this.surge?.since ?? since),
      stoppedAt: now,
      testAt: now + TEST.firstPauseMs,
      askedAt: null,
      tester: null,
      misses: this.surge?.misses ?? 0,
      hasServed: false,
      relapses: 0,
      odds: 0,
    };
  }

  endSurge(verdict: 'stopped' | 'own', now: number): void {
    const { surge } = this;
    if (!surge) return;
    for (const failure of this.held.keys())
      if (this.includes(failure)) this.release(failure, verdict === 'stopped');
    [this.surge, this.endedAt] = [null, now];
    const isOwn = verdict === 'own';
    this.evidenceOf(surge.kind).reset(isOwn ? (surge.hasServed ? surge.share : 1) : surge.usual, isOwn);
    if (!isOwn) this.onResume(surge, now);
  }

  /** `isIdle` says that no more evidence will come. Without `canDoubt`, a scope that has never served us is not waited for. */
  review(now: number, { isIdle, canDoubt }: { isIdle: boolean; canDoubt: boolean }): void {
    const { surge } = this;
    if (surge?.tester && now - surge.tester.heardAt > TEST.limitMs) this.endTest(surge.tester.domain, now);
    const isAskedToWait = (surge?.askedAt ?? Infinity) < this.doubtEndsAt;
    const isUnknown = this.servedAt === -Infinity && this.level !== 'everything' && !isAskedToWait;
    if (isUnknown && (!canDoubt || now > this.doubtEndsAt)) this.endSurge('own', now);
    else if (isIdle && surge) this.endSurge(surge.odds > 0 ? 'own' : 'stopped', now);
    const isWary = this.hasHadSurge && this.level !== 'everything';
    if (isIdle && isWary && this.stopIfUnanswered(now)) return;

    const openFrom = new Map<FailureKind, number>();
    const holdMs = isWary ? SURGE.holdAfterSurgeMs : SURGE.holdMs;
    for (const [failure, { at, position, isNews }] of this.held) {
      const { kind, weight, cause } = failure;
      if (!cause && stoppedScopeOf(failure)) continue;
      if (!cause && !isIdle && now - at < holdMs) {
        if (now - at < SURGE.togetherMs || weight > 1 || this.servedAt < at) continue;
        if (position >= getOrInsert(openFrom, kind, () => this.evidenceOf(kind).openFrom())) continue;
      }
      this.release(failure, false);
      if (!cause && isNews) this.evidenceOf(kind).counted(weight);
    }
  }

  /** When a crawl that has nothing else to do stops waiting for it. */
  givesUpAt(waitingDomains: number): number {
    const { eachDomainMs, shortestMs, longestMs } = PATIENCE;
    const patienceMs = Math.min(longestMs, Math.max(shortestMs, eachDomainMs * waitingDomains));
    return Math.max(this.servedAt, this.surge?.since ?? Infinity) + patienceMs;
  }

  /** A list can end just as a provider blocks us again, with too few domains left to prove a surge. */
  private stopIfUnanswered(now: number): boolean {
    const unanswered = [...this.held.keys()].filter(
      ({ cause, startedAt }) => !cause && startedAt > this.servedAt,
    );
    const last = unanswered.at(-1);
    if (!last || unanswered.length < SURGE.fewestDomains) return false;
    this.stop(last.kind, last.startedAt, now);
    this.releaseUnsent();
    return true;
  }

  private pauseAfter(surge: Surge, failure: SiteFailure, now: number): void {
    const isTest = surge.tester?.domain === failure.domain;
    if (isTest) {
      if (failure.kind === surge.kind && surge.hasServed && surge.misses < TEST.inRow) {
        surge.relapses++;
        surge.odds += logOdds(true, surge.share, surge.usual);
      }
      surge.tester = null;
      surge.misses++;
    }
    const isFree = this.level === 'everything' && KINDS[surge.kind].stage !== 'request';
    const doubledMs = Math.max(this.gapMs(surge), TEST.firstPauseMs * 2 ** surge.misses);
    const pauseMs = Math.min(doubledMs, isFree ? TEST.longestLocalPauseMs : TEST.longestPauseMs);
    surge.testAt = Math.max(surge.testAt, now + Math.max(isTest ? pauseMs : 0, failure.retryAfterMs));
    if (isTest || surge.askedAt === null) surge.askedAt = failure.retryAfterMs > pauseMs ? now : null;
    if (surge.relapses >= SURGE.fewestDomains && surge.odds > Math.log(TEST.ownOdds))
      this.endSurge('own', now);
  }

  /** Each relapse slows the tests down, so that a very low limit is not taken for the sites' own failures. */
  private gapMs({ kind, relapses }: Surge): number {
    if (this.level === 'everything' || kind === 403 || !KINDS[kind].mayBeRate) return 0;
    return Math.min(TEST.longestGapMs, TEST.firstPauseMs * 2 ** relapses);
  }

  /** A lookup or a connection can be tried again, so it needs no verdict. */
  private releaseUnsent(): void {
    for (const failure of this.held.keys())
      if (KINDS[failure.kind].stage !== 'request' && this.includes(failure)) this.release(failure, true);
  }

  private release(failure: SiteFailure, isOurs: boolean): void {
    if (isOurs) failure.cause ??= this.cause;
    failure.heldBy.delete(this);
    this.held.delete(failure);
  }

  private evidenceOf(kind: FailureKind): Evidence {
    const make = (): Evidence =>
      new Evidence(kind, this.passes[KINDS[kind].stage], LEVELS[this.level].mostFromOnePart);
    return getOrInsert(this.evidence, kind, make);
  }
}

/** The scope that waits for tests to decide on it, if one does. */
export function stoppedScopeOf(failure: SiteFailure): Scope | undefined {
  return [...failure.heldBy].find((scope) => scope.includes(failure));
}
