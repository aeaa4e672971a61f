import { groupBy, sum } from '../../shared/basics/collections';
import type { Classification } from '../../shared/census/outcomes';
import type { Range } from '../../shared/census/ranges';
import type { RecentDomain } from '../../shared/crawls/crawls';
import type { ProviderWait } from '../../shared/crawls/holds';
import type { Line } from '../fetch/line';
import { STATUS } from '../health/tuning';

const { forecast: FORECAST } = STATUS;

/** The pace of a count that only grows. Times are milliseconds. */
export class RateMeter {
  private readonly samples: { at: number; count: number }[] = [];

  record(at: number, count: number): void {
    this.samples.push({ at, count });
    while ((this.samples[1]?.at ?? at) < at - FORECAST.overMs) this.samples.shift();
  }

  perSecond(): number {
    return this.over(STATUS.rateOverMs);
  }

  /** Null until there is enough to go by, and while nothing moves. */
  secondsFor(remaining: number): number | null {
    const firstMoving = this.samples.find(({ count }) => count > 0);
    const span = firstMoving ? (this.samples.at(-1)?.at ?? 0) - firstMoving.at : 0;
    const rate = this.over(Math.min(FORECAST.overMs, span * FORECAST.share));
    return span < FORECAST.afterMs || rate === 0 || this.perSecond() === 0 ? null : remaining / rate;
  }

  private over(windowMs: number): number {
    const last = this.samples.at(-1);
    const first = last && this.samples.find(({ at }) => at >= last.at - windowMs);
    return first && last.at > first.at ? (1000 * (last.count - first.count)) / (last.at - first.at) : 0;
  }
}

/** The latest few domains for each outcome, detail and range. It lives in memory, and ends with the run. */
export class RecentDomains {
  private readonly latest = new Map<string, RecentDomain[]>();

  add(domain: string, range: Range, { outcome, detail }: Classification): void {
    const key = `${outcome} ${detail} ${range}`;
    const domains = this.latest.get(key) ?? [];
    if (domains.unshift({ domain, range, outcome, detail }) > STATUS.recent.eachDetail) domains.pop();
    if (this.latest.size < STATUS.recent.details) this.latest.set(key, domains);
  }

  all(): RecentDomain[] {
    // Later ranges are crawled later, and so come first.
    return [...this.latest.values()].reverse().flat();
  }
}

/**
 * The waits for providers, the one with the most domains first. An address that waits for its network is counted with that.
 * `growth` is the factor by which the domains met so far will still grow: the rest of a list favours the same providers.
 */
export function providerWaits(
  lines: Line[],
  now: number,
  growth: number,
  requestsADomain: number,
): ProviderWait[] {
  const groups = groupBy(lines, (line) =>
    line.network && stateOf(line.network) !== 'busy' ? line.network : line,
  );
  const waits = [...groups].map(([line, members]) => {
    const { scope, pace, cdn, started } = line;
    const domains = sum(members, ({ waiting, parked }) => waiting + parked);
    const requests = (domains + (growth - 1) * (domains + started)) * requestsADomain;
    const resumesAt = Math.max(now, Math.min(scope.surge?.testAt ?? now, scope.givesUpAt(domains)));
    return {
      state: stateOf(line),
      cdn,
      domains,
      seconds: (resumesAt - now + pace.msFor(requests, resumesAt)) / 1_000,
      stoppedSeconds: (now - (scope.surge?.since ?? now)) / 1_000,
      testInSeconds: Math.max(0, (scope.surge?.testAt ?? now) - now) / 1_000,
    };
  });
  return waits.sort((one, other) => other.domains - one.domains);
}

function stateOf({ scope, pace }: Line): ProviderWait['state'] {
  return scope.surge ? 'stopped' : pace.rate < pace.refusedRate ? 'slowed' : 'busy';
}
