import { STEP_TIME_MS } from '../../shared/census/method';
import type { KeyDirectoryState } from '../../shared/crawls/conditions';
import type { Finding } from '../../shared/crawls/doctor';
import { type Identity } from '../../shared/settings/settings';
import { Identities } from '../identity/identities';
import type { Fetcher } from '../net/http/fetcher';
import { checkKeyDirectory, checkSite } from '../site-kit/check-site';
import type { WholeReport } from '../site-kit/publisher-pages';
import { buildSiteKit, type SiteKit } from '../site-kit/site-kit';
import type { SettingsStore } from '../store/settings-store';

import type { Settings } from './settings';
import { fetchAsBot } from './fetch-as-bot';

const DIRECTORY_CHECK_LASTS_MS = 3_600_000;

/** What the operator must publish, and whether it is online. */
export class OwnSite {
  private directoryCheck: { of: string; state: KeyDirectoryState; at: number } | null = null;
  private readonly identities: Identities;

  constructor(
    private readonly settings: Settings,
    private readonly store: SettingsStore,
    private readonly visits: { hasAny: () => boolean; reports: () => WholeReport[] },
  ) {
    this.identities = settings.identities;
  }

  kit(): SiteKit {
    return buildSiteKit(this.identities, this.store.get('agent') ?? {}, this.visits.reports());
  }

  /** What it finds online counts towards the agent's conformance level. */
  async check(): Promise<Finding[]> {
    const { found, published } = await fetchAsBot(this.settings, (fetch) =>
      checkSite(this.identities, fetch, this.store.get('agent') ?? {}, this.visits.hasAny()),
    );
    if (published) this.store.set('agent', { ...this.store.get('agent'), published });
    return found;
  }

  /** The result is remembered, so that a crawl can record it without another request. */
  async checkKeyDirectory(): Promise<Finding[]> {
    const of = this.directoryOf(this.identities.require());
    let isReachable = false;
    const noting =
      (fetch: Fetcher): Fetcher =>
      async (url, redirects) => {
        const fetched = await fetch(url, redirects);
        isReachable = fetched.status === 200;
        return fetched;
      };
    const found = await fetchAsBot(
      this.settings,
      (fetch) => checkKeyDirectory(this.identities, noting(fetch)),
      STEP_TIME_MS,
    );
    const isValid = found.every(({ level }) => level !== 'problem');
    this.directoryCheck = {
      of,
      state: isValid ? 'valid' : isReachable ? 'faulty' : 'unreachable',
      at: Date.now(),
    };
    return found;
  }

  /** Undefined unless this identity's directory was checked within the last hour, for the current key. */
  keyDirectoryState(identity: Identity): KeyDirectoryState | undefined {
    const check = this.directoryCheck;
    return check?.of === this.directoryOf(identity) && Date.now() - check.at < DIRECTORY_CHECK_LASTS_MS
      ? check.state
      : undefined;
  }

  private directoryOf({ signatureAgent }: Identity): string {
    return `${signatureAgent} ${this.identities.keys.census.current().id}`;
  }
}
