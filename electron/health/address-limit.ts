// How fast one IP address may be asked, and whether its refusals are the sites' own or were provoked by our pace.

/** A 429, a 503 or a lost connection. `verdict` is filled in once it is known. */
export interface Refusal {
  at: number;
  sentAt: number;
  /** `connection` is a failure of TCP, which cannot depend on the name. */
  kind: 'reply' | 'connection';
  retryAfterMs: number;
  /** Its domain has been refused before, and so says nothing new about the address. */
  isRepeat: boolean;
  verdict?: 'site' | 'local';
}

type Verdict = 'site' | 'local' | 'unclear';

/** A test of whether refusals stop at a slower pace. */
interface Trial {
  startedAt: number;
  rateBefore: number;
  /** The lowest rate at which the address both served and refused. */
  refusedRate: number;
  pauseMs: number;
  /** So many requests must be served since the last pause, with none refused. */
  wanted: number;
  served: number;
}

/** Requests a second. */
export const RATE = { first: 4, most: 20, slow: 0.5 };
const RISE_EVERY_MS = 15_000;
const SEVERAL = 3;
/** How long a refusal waits for others to join it. */
const WINDOW_MS = 20_000;
/** How long an address must have been left alone before no more evidence is expected. */
const IDLE_MS = { calm: 1_500, trial: 10_000 };
const PAUSE_MS = { first: 2_000, most: 60_000, retryAfter: 3_600_000 };
/** How long a complete ban is waited out. Firewalls often ban for ten minutes, and trying them costs no request. */
const PATIENCE_MS = { reply: 75_000, connection: 660_000 };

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
    return this.trial?.served === 0 ? RATE.slow : this.allowed;
  }

  /** Whether it has learnt something that must last for the rest of the run. */
  get isRestrained(): boolean {
    return this.ceiling < RATE.most || this.trial !== null;
  }

  get isDeciding(): boolean {
    return this.undecided.length > 0;
  }

  /** How long so many requests will take, if the rate rises as it may and nothing more is refused. */
  secondsFor(requests: number, now: number): number {
    let seconds = Math.max(0, this.resumesAt - now) / 1_000;
    let { allowed } = this;
    for (; allowed < this.ceiling && requests > (allowed * RISE_EVERY_MS) / 1_000; allowed++) {
      requests -= (allowed * RISE_EVERY_MS) / 1_000;
      seconds += RISE_EVERY_MS / 1_000;
    }
    return seconds + requests / Math.min(allowed, this.ceiling);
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
    const { trial } = this;
    this.hasServed = true;
    if (!trial || sentAt < this.resumesAt || ++trial.served < trial.wanted) return;
    this.allowed = this.ceiling = Math.max(RATE.slow, trial.refusedRate / 2);
    this.trial = null;
    this.singleRefusals = 'unclear';
    this.decide('local');
  }

  refused(refusal: Refusal): void {
    const { at: now, sentAt, kind } = refusal;
    const { trial } = this;
    this.risesAt = now + RISE_EVERY_MS;
    this.undecided.push({ refusal, domains: this.domains });
    if (!trial) return;
    if (sentAt < this.resumesAt) return this.pause(now, 0);
    const isAtSlowPace =
      trial.served > 0 ? this.allowed === RATE.slow : now - trial.startedAt > PATIENCE_MS[kind];
    if (isAtSlowPace) {
      // An address that now serves nobody starts no new trial until it does.
      this.hasServed = trial.served > 0;
      this.allowed = trial.rateBefore;
      this.trial = null;
      return this.decide((this.singleRefusals = 'site'));
    }
    if (trial.served > 0) [trial.refusedRate, this.allowed] = [this.allowed, RATE.slow];
    trial.served = 0;
    this.pause(now, (trial.pauseMs = Math.min(PAUSE_MS.most, 2 * trial.pauseMs)));
  }

  /** Decides what can be decided. `idleMs` is how long nobody has used the address, or waited for it. */
  review(now: number, idleMs: number): void {
    if (this.trial) return idleMs > IDLE_MS.trial ? this.decide('local') : undefined;
    const domainsPerRefusal = this.hasServed ? this.surge() : null;
    if (domainsPerRefusal !== null) {
      const wanted = Math.min(150, Math.max(16, 8 * domainsPerRefusal));
      const { allowed } = this;
      this.trial = {
        startedAt: now,
        rateBefore: allowed,
        refusedRate: allowed,
        pauseMs: PAUSE_MS.first,
        wanted,
        served: 0,
      };
      this.allowed = Math.max(RATE.slow, allowed / 2);
      return this.pause(now, PAUSE_MS.first);
    }
    const isOver = this.domains === 1 || idleMs > IDLE_MS.calm;
    this.decide(this.singleRefusals, isOver ? now : now - (this.hasServed ? WINDOW_MS : IDLE_MS.calm));
  }

  /** If several domains were refused, and far more than this address's own share, says how densely. */
  private surge(): number | null {
    const refusals = this.undecided.filter(({ refusal }) => !refusal.isRepeat);
    const ownShare = this.ownRefusals / (this.domains + 10);
    for (const [index, { domains }] of refusals.entries()) {
      const count = refusals.length - index;
      const among = Math.max(count, this.domains - domains + 1);
      if (count >= Math.min(SEVERAL + 4 * ownShare * among, Math.max(10, among))) return among / count;
    }
    return null;
  }

  private pause(now: number, ms: number): void {
    const asked = this.undecided.map(
      ({ refusal }) => refusal.at + Math.min(refusal.retryAfterMs, PAUSE_MS.retryAfter),
    );
    this.resumesAt = Math.max(
      this.resumesAt,
      ms > 0 ? now + ms : -Infinity,
      ...asked.filter((at) => at > now),
    );
  }

  private decide(verdict: Verdict, until = Infinity): void {
    const due = this.undecided.filter(({ refusal }) => refusal.at <= until);
    for (const { refusal } of due)
      refusal.verdict = verdict === 'unclear' ? (refusal.isRepeat ? 'site' : 'local') : verdict;
    if (verdict !== 'local') this.ownRefusals += due.length;
    this.undecided = this.undecided.slice(due.length);
  }
}
