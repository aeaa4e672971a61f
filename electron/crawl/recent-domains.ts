import type { RecentDomain } from '../../shared/crawls';
import type { Classification } from '../../shared/outcomes';

const KEPT_FOR_EACH_DETAIL = 8;
const MOST_DETAILS = 500;

/** The latest few domains for each outcome and detail. It lives in memory, and ends with the run. */
export class RecentDomains {
  private readonly latest = new Map<string, RecentDomain[]>();

  add(domain: string, { outcome, detail }: Classification): void {
    const key = `${outcome} ${detail}`;
    const domains = this.latest.get(key) ?? [];
    if (domains.unshift({ domain, outcome, detail }) > KEPT_FOR_EACH_DETAIL) domains.pop();
    if (this.latest.size < MOST_DETAILS) this.latest.set(key, domains);
  }

  all(): RecentDomain[] {
    return [...this.latest.values()].flat();
  }
}
