import type { CdnSigns } from '../../shared/census/cdns';
import { headerValues } from '../../shared/probes/trace';
import type { Suspect } from '../health/attribute';
import type { FailureKind } from '../health/evidence';
import type { Decision } from '../health/monitor';
import type { Request } from '../health/observations';
import { KINDS, stoppedScopeOf, type Report, type SiteFailure, type Stage } from '../health/surge';
import { SURGE, TEST } from '../health/tuning';
import { familyOf, networkOf } from '../net/address-guard';
import type { HttpResponse } from '../net/http/http-exchange';
import { retryAfterMs } from '../net/http/retry-after';
import type { Fetching } from './fetching';
import type { Line } from './line';

type Refusal = Pick<SiteFailure, 'retryAfterMs'> & { kind: 403 | 429 | 503 };

/** Whether a response is one that a server gives to limit or block a client. */
export function refusalIn(
  { status, headers }: HttpResponse,
  signs: CdnSigns,
  wallNow: number,
): Refusal | null {
  if (status === 403 || signs.firewall) return { kind: 403, retryAfterMs: 0 };
  if (status !== 429 && status !== 503) return null;
  const [asked, date] = ['retry-after', 'date'].map((name) => headerValues(headers, name)[0]);
  // A date is counted from the server's own clock, where it gives that.
  const askedMs = retryAfterMs(asked, Date.parse(date ?? '') || wallNow) ?? 0;
  return { kind: status, retryAfterMs: Math.min(askedMs, TEST.retryAfterMs[status]) };
}

/** Tells the scopes how one domain fares, and stands for that domain in them. A domain's failures of one kind are evidence only once. */
export class SurgeReporter {
  /** The answers that a server gives to limit a client. Its check continues while they are decided. */
  readonly refusals: { failure: SiteFailure; decision: Promise<Decision> }[] = [];
  private readonly told = new Set<string>();
  private readonly lines = new Set<Line>();
  private readonly firstFailedAt = new Map<FailureKind, number>();
  private redirectedAt: string | null = null;

  constructor(
    private readonly parts: Fetching,
    /** Whether the domain was put back after a local fault. Dead sites gather among those, so they are no evidence. */
    private readonly isRepeat: boolean,
    public isPatient: boolean,
  ) {}

  /** The lines of an address and of its network, the wider first. */
  linesOf(address: string | null): Line[] {
    const line = address === null ? null : this.parts.limits.addresses.lineOf(address);
    const lines = line?.network ? [line.network, line] : [];
    for (const each of lines) if (this.lines.size < this.lines.add(each).size) each.users++;
    return lines;
  }

  passed(stage: Stage, address: string | null): void {
    const isNews = this.isNews(`${stage} ${address}`);
    const scopes = this.linesOf(address).map(({ scope }) => scope);
    // Everything takes any response as a pass.
    if (stage !== 'request') scopes.push(this.parts.health.everything);
    for (const scope of scopes) scope.passed(stage, this, isNews, this.parts.clock.now());
  }

  answered(response: HttpResponse, signs: CdnSigns, { address, startedAt }: Request): void {
    const { health, clock, limits } = this.parts;
    const line = limits.addresses.lineOf(address);
    line?.answered(signs.cdn);
    const refusal = line && refusalIn(response, signs, clock.wall());
    // A server can redirect a client that it then refuses, so a redirect counts only if nothing follows it.
    this.redirectedAt = !refusal && response.status >= 300 && response.status < 400 ? address : null;
    if (!refusal && !this.redirectedAt) this.passed('request', address);
    // Every response counts, since a site that answers robots.txt can still drop a later request.
    health.everything.passed('request', this, true, clock.now());
    if (!refusal || this.told.has(`provider ${refusal.kind}`)) return;
    const isMidway = refusal.kind !== 403 && this.told.has(`request ${address}`);
    const failure = { ...this.failure(refusal.kind, address, startedAt), ...refusal };
    if (isMidway) failure.weight = SURGE.midwayWeight;
    this.tellProviders(failure);
    this.refusals.push({ failure, decision: health.decide({ failure }) });
  }

  /** Everything hears of a failure at once. Its address and network do only when the local network is known to have worked. */
  failed(kind: FailureKind, address: string | null, startedAt: number, suspect?: Suspect): Promise<Decision> {
    const { health, clock } = this.parts;
    const failure = this.failure(kind, address, startedAt);
    const scopes = this.linesOf(address).map(({ scope }) => scope);
    this.redirectedAt = null;
    if (!this.firstFailedAt.has(kind)) this.firstFailedAt.set(kind, startedAt);
    // A block page, or a firewall that answers for every site, looks like one network that has never served us.
    const isKnown = scopes.some(({ servedAt, hasHadSurge }) => servedAt > -Infinity || hasHadSurge);
    const part = address && isKnown ? networkOf(address) : this;
    if (health.watchesSurges && !(address && health.log.lacksFamily(familyOf(address))))
      health.everything.failed(failure, this.report(failure, 'local', part), clock.now());
    const tellProviders = (): boolean => {
      if (failure.heldBy.size > 0 && (!isKnown || stoppedScopeOf(failure))) return false;
      this.tellProviders(failure);
      return true;
    };
    return health.decide({ failure, suspect, tellProviders });
  }

  end(): void {
    const { health, clock } = this.parts;
    if (this.redirectedAt) this.passed('request', this.redirectedAt);
    health.everything.endTest(this, clock.now());
    for (const line of this.lines) {
      line.scope.endTest(this, clock.now());
      line.users--;
    }
  }

  private tellProviders(failure: SiteFailure): void {
    const report = this.report(failure, 'provider', failure.address);
    for (const line of this.linesOf(failure.address)) {
      this.parts.limits.addresses.watch(line);
      if (line.scope.failed(failure, report, this.parts.clock.now())) return;
    }
  }

  private report(
    { kind, address, startedAt }: SiteFailure,
    audience: 'local' | 'provider',
    part: Report['part'],
  ): Report {
    const scopes = this.linesOf(address).map(({ scope }) => scope);
    if (!KINDS[kind].isStatus) scopes.push(this.parts.health.everything);
    const isNews = this.isNews(`${audience} ${kind}`) && (!this.isRepeat || KINDS[kind].isStatus);
    return {
      part: isNews ? part : null,
      usual: Math.max(...scopes.map((scope) => scope.usualShare(kind))),
      since: Math.max(...scopes.map(({ endedAt }) => endedAt)),
      firstAt: this.firstFailedAt.get(kind) ?? startedAt,
    };
  }

  private failure(kind: FailureKind, address: string | null, startedAt: number): SiteFailure {
    const heldBy: SiteFailure['heldBy'] = new Set();
    return { kind, domain: this, address, startedAt, weight: 1, retryAfterMs: 0, heldBy, cause: null };
  }

  private isNews(event: string): boolean {
    return this.told.size < this.told.add(event).size;
  }
}
