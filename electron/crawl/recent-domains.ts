import type { Range } from '../../shared/census/ranges';
import type { RecentDomain } from '../../shared/crawls/crawls';
import type { Classification } from '../../shared/census/outcomes';

const KEPT_FOR_EACH_DETAIL = 4;
const MOST_DETAILS = 500;

/** The latest few domains for each outcome, detail and range. It lives in memory, and ends with the run. */
export class RecentDomains {
  private readonly latest = new Map<string, RecentDomain[]>();

  add(domain: string, range: Range, { outcome, detail }: Classification): void {
    const key = `${outcome} ${detail} ${range}`;
    const domains = this.latest.get(key) ?? [];
    if (domains.unshift({ domain, range, outcome, detail }) > KEPT_FOR_EACH_DETAIL) domains.pop();
    if (this.latest.size < MOST_DETAILS) this.latest.set(key, domains);
  }

  all(): RecentDomain[] {
    // Later ranges are crawled later, and so come first.
    return [...this.latest.values()].reverse().flat();
  }
}
