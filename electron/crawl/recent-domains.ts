import type { Range } from '../../shared/census/ranges';
import type { RecentDomain } from '../../shared/crawls/crawls';
import type { Classification } from '../../shared/census/outcomes';
import { STATUS } from '../health/tuning';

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
