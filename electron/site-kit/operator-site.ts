import type { Finding } from '../../shared/doctor';
import type { NetworkSettings } from '../../shared/settings';
import type { BrowserAgent } from '../etiquette/browser-agent';
import type { Visits } from '../etiquette/visits';
import type { Identities } from '../identity/identities';
import type { Fetching } from '../net/fetcher';
import { checkSite } from './check-site';
import { buildSiteKit, type SiteKit } from './site-kit';

/** The operator's public side: what must be published, and whether it has been. */
export class OperatorSite {
  constructor(
    private readonly identities: Identities,
    private readonly agent: BrowserAgent,
    private readonly visits: Visits,
    private readonly fetching: Fetching,
  ) {}

  kit(): SiteKit {
    return buildSiteKit(this.identities, this.agent.settings());
  }

  check(network: NetworkSettings): Promise<Finding[]> {
    return this.fetching(network, (fetch) => checkSite(this.identities, fetch, this.visits.all().length > 0));
  }
}
