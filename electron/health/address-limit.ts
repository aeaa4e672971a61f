// How fast requests may be sent to one IP address, and whether its refusals are the sites' own or were provoked by our pace.
//
// A refusal is the site's own unless it is part of a surge: several, and more than the address's usual share explains.
// A surge starts a trial at half the rate. If it continues there and at the slowest pace, the refusals are the sites'
// own. If it stops, and the usual share still does not explain it, we provoked it.

/** A 429, a 503, a lost connection or a missing response. `verdict` is filled in once it is known. */
export interface Refusal {
  at: number;
  sentAt: number;
  /** Whether it is of a kind that a long ban gives: a failure of TCP, or a 429 that says how long to wait. */
  mayBeBan: boolean;
  retryAfterMs: number;
  /** Its domain has been refused before, and so says nothing new about the address. */
  isRepeat: boolean;
  verdict?: 'site' | 'local';
}

type Verdict = 'site' | 'local' | 'unclear';

/** So many refusals among so many domains. */
interface Surge {
  count: number;
  among: number;
}

interface Trial {
  surge: Surge;
  rateBefore: number;
  /** The lowest rate at which the surge continued. */
  refusedRate: number;
  /** Pauses in a row after which nothing was served. */
  misses: number;
  /** Since the last pause. `domains` is the address's count at that time. */
  stage: { domains: number; served: number; refused: number };
}

/** Requests a second. */
const RATE = { first: 4, most: 20, slow: 0.5 };
const RISE_EVERY_MS = 15_000;
const SEVERAL = 3;
const TOLERATED_CHANCE = 0.002;
/** How long a refusal waits for others to join it. */
const WINDOW_MS = 20_000;
/** How long an address must have been left alone before no more evidence is expected. */
const IDLE_MS = { calm: 1_500, trial: 10_000 };
const TRIAL_DOMAINS = { half: 100, slow: 25 };
/** At half the rate, a surge continues if this share of domains is still refused. */
const CONTINUING_SHARE = 0.1;
const PAUSE_MS = { first: 2_000, most: 60_000 };
/** An address that serves nobody is waited for about a minute, or for over the ten minutes that firewalls often ban. */
const MOST_MISSES = { usual: 4, ban: 15 };

/** The chance of at least `count` events where `expected` are usual. */
function poissonTail(count: number, expected: number): number {
  let [tail, term] = [1, Math.exp(-expected)];
  for (let seen = 0; seen < count; term *= expected / ++seen) tail -= term;
  return tail;
}

export class AddressLimit {
  /** Nothing is sent before this. */
  resumesAt = -Infinity;
  /** How many have been given a turn. */
  domains = 0;
  private allowed = RATE.first;
  private ceiling = RATE.most;
  private risesAt = Infinity;
  private waitedAt = -Infinity;
  private hasServed = false;
  private ownRefusals = 0;
  /** What its last trial showed. Where we have provoked refusals, a single one may be ours too. */
  private singleRefusals: Verdict = 'site';
  /** With the number of domains that had been started by then. */
  private undecided: { refusal: Refusal; domains: number }[] = [];
  private trial: Trial | null = null;

  /** After a pause, one request at a time finds out whether the address answers again. */
  get rate(): number {
    return this.trial?.stage.served === 0 ? RATE.slow : this.allowed;
  }

  /** Whether it has learnt something that must last for the rest of the run. */
  get isRestrained(): boolean {
    return this.ceiling < RATE.most || this.trial !== null;
  }

  get isDeciding(): boolean {
    return this.undecided.length > 0;
  }

  /** Whether it serves nobody, and has been found to fail while our own side worked. */
  get isDead(): boolean {
    return !this.hasServed && this.ownRefusals > 0;
  }

  /** How long so many requests will take, if the rate rises as it may and nothing more is refused. */
  secondsFor(requests: number, now: number): number {
    let seconds = Math.max(0, this.resumesAt - now) / 1_000;
    let { allowed } = this;
    const ceiling = this.trial || this.isDead ? allowed : this.ceiling;
    for (; allowed < ceiling && requests > (allowed * RISE_EVERY_MS) / 1_000; allowed++) {
      requests -= (allowed * RISE_EVERY_MS) / 1_000;
      seconds += RISE_EVERY_MS / 1_000;
    }
    return seconds + requests / Math.min(allowed, ceiling);
  }

  /** A domain has had to wait for its turn. */
  waited(now: number): void {
    if (now - this.waitedAt > RISE_EVERY_MS / 3) this.risesAt = now + RISE_EVERY_MS;
    this.waitedAt = now;
    if (now < this.risesAt || this.trial) return;
    this.allowed = Math.min(this.ceiling, this.allowed + 1);
    this.risesAt = now + RISE_EVERY_MS;
  }

  served(sentAt: number): void {
    this.hasServed = true;
    if (this.trial && sentAt >= this.resumesAt) this.trial.stage.served++;
  }

  refused(refusal: Refusal): void {
    const { at: now, sentAt, mayBeBan } = refusal;
    const { trial } = this;
    this.risesAt = now + RISE_EVERY_MS;
    this.undecided.push({ refusal, domains: this.domains });
    if (!trial) return;
    if (sentAt < this.resumesAt)
      return void (this.resumesAt = Math.max(this.resumesAt, now + refusal.retryAfterMs));
    const { stage } = trial;
    if (stage.served === 0) {
      if (++trial.misses <= MOST_MISSES[mayBeBan ? 'ban' : 'usual']) return this.pause(trial, now);
      // It starts no new trial until it serves someone again.
      this.hasServed = false;
      return this.end(trial, 'site');
    }
    const share = ++stage.refused / Math.max(1, this.domains - stage.domains);
    if (this.allowed === RATE.slow) return this.end(trial, 'site');
    if (stage.refused < SEVERAL || share < CONTINUING_SHARE) return;
    [trial.refusedRate, trial.misses, this.allowed] = [this.allowed, 0, RATE.slow];
    this.pause(trial, now);
  }

  /** Decides what can be decided. `idleMs` is how long nobody has used the address, or waited for it. */
  review(now: number, idleMs: number): void {
    if (this.trial) return this.reviewTrial(this.trial, idleMs > IDLE_MS.trial);
    const surge = this.hasServed && this.surge();
    if (surge) {
      const stage = { domains: this.domains, served: 0, refused: 0 };
      this.trial = { surge, rateBefore: this.allowed, refusedRate: this.allowed, misses: 0, stage };
      this.allowed = Math.max(RATE.slow, this.allowed / 2);
      return this.pause(this.trial, now);
    }
    const isOver = this.domains === 1 || idleMs > IDLE_MS.calm;
    this.decide(this.singleRefusals, isOver ? now : now - (this.hasServed ? WINDOW_MS : IDLE_MS.calm));
  }

  private reviewTrial(trial: Trial, isIdle: boolean): void {
    const { stage, surge, refusedRate } = trial;
    if (stage.served === 0) return isIdle ? this.decide('local') : undefined;
    const half = Math.max(RATE.slow, refusedRate / 2);
    if (!isIdle && this.domains - stage.domains < TRIAL_DOMAINS[this.allowed === RATE.slow ? 'slow' : 'half'])
      return;
    if (isIdle || this.allowed === half)
      return this.end(trial, this.isUnusual(surge, stage.refused) ? 'local' : 'site');
    this.allowed = half;
    trial.stage = { domains: this.domains, served: 1, refused: 0 };
  }

  private end({ rateBefore, refusedRate }: Trial, verdict: 'site' | 'local'): void {
    this.trial = null;
    this.singleRefusals = verdict === 'site' ? 'site' : 'unclear';
    if (verdict === 'local') this.ceiling = Math.max(RATE.slow, refusedRate / 2);
    this.allowed = Math.min(rateBefore, this.ceiling);
    this.decide(verdict);
  }

  private surge(): Surge | undefined {
    const refusals = this.undecided.filter(({ refusal }) => !refusal.isRepeat);
    return refusals
      .map(({ domains }, index) => {
        const count = refusals.length - index;
        return { count, among: Math.max(count, this.domains - domains + 1) };
      })
      .findLast((surge) => surge.count >= SEVERAL && this.isUnusual(surge));
  }

  /** Every refusal of the sites' own is one more chance of a cluster, so the test gets stricter with each. */
  private isUnusual({ count, among }: Surge, moreOwn = 0): boolean {
    const own = this.ownRefusals + moreOwn;
    return poissonTail(count - 1, (among * own) / this.domains) < TOLERATED_CHANCE / (1 + own);
  }

  private pause(trial: Trial, now: number): void {
    const asked = this.undecided.map(({ refusal }) => refusal.at + refusal.retryAfterMs);
    this.resumesAt = Math.max(now + Math.min(PAUSE_MS.most, PAUSE_MS.first * 2 ** trial.misses), ...asked);
    trial.stage = { domains: this.domains, served: 0, refused: 0 };
  }

  private decide(verdict: Verdict, until = Infinity): void {
    const due = this.undecided.filter(({ refusal }) => refusal.at <= until);
    for (const { refusal } of due)
      refusal.verdict = verdict === 'unclear' ? (refusal.isRepeat ? 'site' : 'local') : verdict;
    if (verdict !== 'local') this.ownRefusals += due.length;
    this.undecided = this.undecided.slice(due.length);
  }
}
