import { badInput } from '../../shared/basics/errors';
import { quote } from '../../shared/basics/format';
import type { AgentSettings, OAuthGrant, PublisherReport } from '../../shared/visits/visits';
import { absolutePath } from '../base/files';
import { isPublicName, nameIn } from '../base/names';
import { AGENT_NAME, checkGrant } from '../identity/agent';
import type { OptOutList } from '../store/opt-out-list';
import type { SettingsStore } from '../store/settings-store';
import type { VisitStore } from '../store/visit-store';
import { CEILING_PER_SECOND } from './origin-pace';

/** How the browser agent is set up, and what it owes each publisher. */
export class BrowserAgent {
  constructor(
    private readonly store: SettingsStore,
    private readonly visits: VisitStore,
    private readonly optOuts: OptOutList,
  ) {}

  /** All of them, or the one that `only` names. */
  publishers(only?: string): PublisherReport[] {
    const { agreedRates = {} } = this.settings();
    return this.visits
      .publishers()
      .filter(({ host }) => only === undefined || host === nameIn(only))
      .map((report) => ({
        ...report,
        isOptedOut: this.optOuts.covering(report.host) !== null,
        agreedPerSecond: agreedRates[report.host] ?? null,
      }));
  }

  settings(): AgentSettings {
    return this.store.get('agent') ?? {};
  }

  /** An empty value goes back to the default. */
  configure({
    name,
    browserPath,
    makesNoVisits,
  }: Pick<AgentSettings, 'name' | 'browserPath' | 'makesNoVisits'>): void {
    if (name && !AGENT_NAME.test(name))
      throw badInput(
        `The agent's name ${quote(name)} must be vendor-product in lower-case letters, such as acme-helper.`,
      );
    const old = this.settings();
    this.change({
      makesNoVisits: (makesNoVisits ?? old.makesNoVisits) || undefined,
      name: (name ?? old.name) || undefined,
      browserPath: browserPath ? absolutePath(browserPath) : (browserPath ?? old.browserPath) || undefined,
    });
  }

  /** Null withdraws it. */
  recordGrant(grant: OAuthGrant | null): void {
    if (grant) checkGrant(grant);
    this.change({ grant: grant ?? undefined });
  }

  /** An agreed rate takes the place of the rate in the publisher's policy files. Null withdraws it. */
  agreeRate(entry: string, perSecond: number | null): void {
    const host = nameIn(entry);
    if (!isPublicName(host)) throw badInput(`${quote(entry)} is not a public host name.`);
    if (perSecond !== null && !(perSecond > 0 && perSecond <= CEILING_PER_SECOND))
      throw badInput(`A rate must be above 0 and at most ${CEILING_PER_SECOND} request a second.`);
    const agreedRates = { ...this.settings().agreedRates };
    delete agreedRates[host];
    if (perSecond !== null) agreedRates[host] = perSecond;
    this.change({ agreedRates });
  }

  private change(changes: AgentSettings): void {
    this.store.set('agent', { ...this.settings(), ...changes });
  }
}
