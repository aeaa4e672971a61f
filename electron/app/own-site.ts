import { STEP_TIME_MS } from '../../shared/census/method';
import type { KeyDirectoryState } from '../../shared/crawls/conditions';
import type { Finding } from '../../shared/crawls/doctor';
import type { Identity } from '../../shared/settings/settings';
import type { Fetcher } from '../net/http/fetcher';
import { SiteCheck } from '../site-kit/check-site';
import type { WholeReport } from '../site-kit/pages';
import { buildSiteKit, type SiteKit } from '../site-kit/site-kit';
import type { SettingsStore } from '../store/settings-store';

import type { Settings } from './settings';
import { fetchAsBot } from './fetch-as-bot';

const DIRECTORY_CHECK_LASTS_MS = 3_600_000;

/** What the operator must publish, and whether it is online. */
export class OwnSite {
  private directoryCheck: { of: string; state: KeyDirectoryState; at: number } | null = null;

  constructor(
    private readonly settings: Settings,
    private readonly store: SettingsStore,
    private readonly visits: { hasAny: () => boolean; reports: () => WholeReport[] },
  ) {}

  kit(): SiteKit {
    return buildSiteKit(this.settings.identities, this.store.get('agent') ?? {}, this.visits.reports());
  }

  /** What it finds online counts towards the agent's conformance level. */
  check(): Promise<Finding[]> {
    return this.findingsOf(async (check) => {
      const published = await check.wholeSite(this.store.get('agent') ?? {}, this.visits.hasAny());
      if (published) this.store.set('agent', { ...this.store.get('agent'), published });
    });
  }

  /** The result is remembered, so that a crawl can record it without another request. */
  checkKeyDirectory(): Promise<Finding[]> {
    return this.findingsOf(async (check) => {
      const of = this.directoryOf(this.settings.identities.require());
      this.directoryCheck = { of, state: await check.keyDirectory(), at: Date.now() };
    }, STEP_TIME_MS);
  }

  /** Undefined unless this identity's directory was checked within the last hour, for the current key. */
  keyDirectoryState(identity: Identity): KeyDirectoryState | undefined {
    const check = this.directoryCheck;
    return check?.of === this.directoryOf(identity) && Date.now() - check.at < DIRECTORY_CHECK_LASTS_MS
      ? check.state
      : undefined;
  }

  private findingsOf(work: (check: SiteCheck) => Promise<void>, deadlineMs?: number): Promise<Finding[]> {
    const run = async (fetch: Fetcher): Promise<Finding[]> => {
      const check = new SiteCheck(this.settings.identities, fetch);
      await work(check);
      return check.found;
    };
    return fetchAsBot(this.settings, run, deadlineMs);
  }

  private directoryOf({ signatureAgent }: Identity): string {
    return `${signatureAgent} ${this.settings.identities.keys.census.current().id}`;
  }
}
