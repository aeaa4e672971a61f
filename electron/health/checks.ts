// Extra traffic, for when other sites supply no evidence: a DNS query for a random name, and a TLS handshake, with no
// request, to the operator's policy site.
import { lowerFirst } from '../../shared/basics/format';
import type { NoCheckReason, ConnectivityTally } from '../../shared/crawls/conditions';
import type { Failure } from '../../shared/probes/trace';
import { addressesIn } from '../net/dns/dns-client';
import { findRoute } from '../net/dns/find-route';
import { HARMLESS_NAME, filterHabit, randomName, type FilterHabit } from '../net/dns/resolver-habits';
import type { Transport } from '../net/transport';
import type { Observations } from './observations';
import type { Attempt, Series } from './series';
import { CHECKS, TEST } from './tuning';

export function isDue(checks: Series<Attempt>, faultSince: number | null, now: number): boolean {
  const { last } = checks;
  const { backOff, burst, spacingMs } = CHECKS;
  if (!last) return true;
  if (faultSince !== null) {
    const pauseMs = Math.max(backOff.shortestMs, backOff.share * (now - faultSince));
    return now - last.endedAt >= Math.min(backOff.longestMs, pauseMs);
  }
  const isSpent = checks.between(now - burst.withinMs).length >= burst.count;
  return last.endedAt <= now && now - last.startedAt >= (isSpent ? burst.spacingMs : spacingMs);
}

/** The addresses of the policy site, or the reason why no check can be made. */
export async function findPolicySite(
  transport: Transport,
  host: string,
): Promise<string[] | Exclude<NoCheckReason, 'declined'>> {
  const found = await findRoute(transport, host);
  if (found.kind === 'excluded') return 'opted-out';
  if (found.kind !== 'public') return found.kind === 'non-public' ? found.kind : 'unresolved';
  await found.route.moreAddresses?.();
  return found.route.addresses;
}

export function describeLostCheck(host: string, { message }: Failure): string {
  return `The connectivity check, a handshake with ${host}, failed: ${lowerFirst(message.trim()).replace(/\.?$/, '.')}`;
}

/** Makes the checks, and logs their results. */
export class Checks {
  readonly tally: ConnectivityTally;
  dnsCount = 0;
  private addresses: string[] = [];
  private isLookingUp = false;
  private hasSeenNoSuchName = false;
  private filter: Promise<FilterHabit> | null = null;

  constructor(
    private readonly transport: Transport,
    private readonly log: Observations,
    readonly policyHost: string | null,
  ) {
    this.tally = { absence: policyHost === null ? 'declined' : null, made: 0, lost: 0 };
  }

  async checkDns(): Promise<void> {
    const { log, transport } = this;
    // The system may have moved to another network, with other resolvers.
    if (log.dnsChecks.last?.result === 'unanswered') transport.resolvers.readServers();
    const check = log.dnsChecks.start(this.now(), { lostQueries: 0 });
    this.dnsCount++;
    const end = await transport.ask({ name: randomName(), family: 4, limitMs: CHECKS.dnsLimitMs });
    const addresses = addressesIn(end);
    // A resolver that begins to give addresses for names that do not exist is a network's login page.
    if (!addresses || (addresses.length > 0 && this.hasSeenNoSuchName))
      return log.endLookUp(check, this.now(), 'unanswered');
    const isNonPublic = addresses.length > 0 && !addresses.some(transport.permits);
    this.hasSeenNoSuchName ||= addresses.length === 0;
    if (log.forged.size < CHECKS.mostForged) for (const address of addresses) log.forged.add(address);
    log.endLookUp(check, this.now(), isNonPublic ? 'non-public' : 'no-address', end.lost);
  }

  /** Whether a name that resolved earlier still does, to an address other than the one at which sites fail. */
  async resolvesKnownName(failing: string | null): Promise<boolean> {
    const { knownName, family } = this.log;
    const resolves = async (): Promise<boolean> => {
      const found = await findRoute(this.transport, knownName ?? HARMLESS_NAME, { family });
      return found.kind === 'public' && !found.route.addresses.includes(failing ?? '');
    };
    const isWorking = (await Promise.all(Array.from({ length: TEST.lookUps }, resolves))).every(Boolean);
    // It may be the name that has gone, so the next that resolves takes its place.
    if (!isWorking && failing === null) this.log.knownName = null;
    return isWorking;
  }

  /** Call it once the resolver is known to answer. It is asked only once. */
  filterHabit(): Promise<FilterHabit> {
    return (this.filter ??= filterHabit(this.transport));
  }

  /** It looks the policy site up first, unless the last check passed. */
  async checkHttps(): Promise<void> {
    const { log, transport, tally, policyHost: host } = this;
    if (host === null || this.isLookingUp) return;
    if (log.httpsChecks.last?.result !== 'verified') await this.findAddresses(host);
    const [address] = this.addresses;
    if (!address) return;
    const check = log.httpsChecks.start(this.now(), { host, address, attempt: 'first' });
    tally.made++;
    const end = await transport.connect({ host, addresses: this.addresses, limitMs: CHECKS.httpsLimitMs });
    if (end.kind === 'connected') end.opened.hangUp();
    if (end.kind === 'failure') tally.lost++;
    log.endHandshake(check, this.now(), end);
  }

  private async findAddresses(host: string): Promise<void> {
    const { log } = this;
    this.isLookingUp = true;
    log.hasPolicySite = true;
    const found = await findPolicySite(this.transport, host);
    this.isLookingUp = false;
    // Once the site has been found, its old address is better than none.
    if (Array.isArray(found)) this.addresses = found;
    log.hasPolicySite = this.addresses.length > 0;
    if (log.hasPolicySite) log.knownName ??= host;
    this.tally.absence = Array.isArray(found) || log.hasPolicySite ? null : found;
  }

  private now(): number {
    return this.transport.awake.real.now();
  }
}
