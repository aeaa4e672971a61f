import { badInput, notFound } from '../../shared/basics/errors';
import { quote } from '../../shared/basics/format';
import type {
  Conformance,
  LiveVisit,
  OAuthGrant,
  PageCapture,
  VisitChoices,
  VisitLog,
  VisitSummary,
} from '../../shared/visits/visits';
import { auditFault, removalText, signWith } from '../etiquette/audit/audit-chain';
import { withoutSecrets } from '../etiquette/audit/secret-mask';
import type { BrowserAgent } from '../etiquette/browser-agent';
import type { Ask } from '../etiquette/consent';
import type { OpenVisit, VisitOptions } from '../etiquette/open-visit';
import type { PlaywrightPage } from '../etiquette/playwright-page';
import type { SharedBrowser } from '../etiquette/share-browser';
import { agentOf, conformanceOf, type Agent } from '../identity/agent';
import type { DataFolder } from '../store/data-folder';
import type { VisitStore } from '../store/visit-store';
import type { Settings } from './settings';
import { VisitQuestions } from './visit-questions';

export type StartOptions = VisitChoices & { ask?: Ask };

export interface RunningVisit {
  id: number;
  pages: PageCapture[];
  done: Promise<VisitLog>;
}

/** Pages are held in memory only, and only for the last few visits. */
const VISITS_KEPT = 5;

function pageUrl(typed: string): string {
  const text = /^[a-z][\w+.-]*:(?!\d)/i.test(typed) ? typed : `https://${typed}`;
  if (!URL.canParse(text) || !text.toLowerCase().startsWith('https://'))
    throw badInput(`${quote(typed)} is not an https:// address.`);
  return new URL(text).href;
}

/** Governed visits: those that this process runs, and the logs of all. */
export class Visits {
  readonly questions: VisitQuestions;
  private readonly own = new Map<number, OpenVisit>();

  constructor(
    private readonly folder: DataFolder,
    private readonly store: VisitStore,
    readonly agent: BrowserAgent,
    private readonly settings: Settings,
    private readonly actor: () => string,
    private readonly teamKeys: () => string[],
  ) {
    this.questions = new VisitQuestions(folder.browsers);
  }

  /** How the agent presents itself. */
  publicFace(): Agent {
    return agentOf(this.settings.identities.require(), this.agent.settings());
  }

  conformance(): Conformance {
    return conformanceOf(this.settings.identities, this.agent.settings());
  }

  /** Without a user, it is the operator's own. Null withdraws it. */
  recordGrant(grant: (Omit<OAuthGrant, 'user'> & { user?: string }) | null): void {
    this.agent.recordGrant(grant && { ...grant, user: grant.user || this.actor() });
  }

  /** Opens pages in turn. With `attended`, its questions go to this process's console. */
  async start(options: StartOptions & { urls: string[]; attended?: boolean }): Promise<RunningVisit> {
    const urls = options.urls.map((url) => pageUrl(url.trim()));
    const inConsole: Ask = (question, withdrawn) => this.questions.ask(visit.id, question, withdrawn);
    const { openPages } = await import('../etiquette/open-pages');
    const ask = options.attended ? inConsole : options.ask;
    const visit: OpenVisit = await this.open({ ...options, ask }, { urls });
    return { id: visit.id, pages: visit.pages, done: openPages(visit, urls) };
  }

  /** A governed page for the caller to drive. */
  async openPage(options: StartOptions): Promise<PlaywrightPage> {
    // Loaded on demand, since Playwright is large.
    const { openPlaywrightPage } = await import('../etiquette/playwright-page');
    return openPlaywrightPage(await this.open(options));
  }

  /** A governed browser for any DevTools client. Its questions go to `ask`, and to every console on the data folder. */
  async openBrowser(options: StartOptions, onPage?: (page: PageCapture) => void): Promise<SharedBrowser> {
    const [{ openQuestionRelay }, { prepareForAnyAgent, shareBrowser }] = await Promise.all([
      import('../etiquette/question-relay'),
      import('../etiquette/share-browser'),
    ]);
    const relay = await openQuestionRelay(options.ask);
    try {
      const visit = await this.open({ ...options, ask: relay.ask }, { isForAnyAgent: true });
      relay.announce(this.questions.addressFileOf(visit.id));
      await prepareForAnyAgent(visit, onPage);
      const browser = await shareBrowser(visit);
      return { ...browser, done: browser.done.finally(relay.close) };
    } catch (error) {
      relay.close();
      throw error;
    }
  }

  private async open(
    options: StartOptions,
    { urls = [], isForAnyAgent }: Partial<VisitOptions> = {},
  ): Promise<OpenVisit> {
    const { openVisit } = await import('../etiquette/open-visit');
    const parts = {
      store: this.store,
      identities: this.settings.identities,
      settings: this.agent.settings(),
      paceFile: this.folder.visitPaces,
      openTransport: () => this.settings.openTransport(),
      isOptedOut: (host: string) => this.settings.optOutFor(host) !== null,
    };
    const visit = await openVisit(parts, {
      ...options,
      urls,
      isForAnyAgent,
      user: options.user ?? this.actor(),
    });
    this.own.set(visit.id, visit);
    for (const old of [...this.own.keys()].slice(0, -VISITS_KEPT))
      if (this.get(old).state !== 'running') this.own.delete(old);
    return visit;
  }

  live(id: number): LiveVisit | null {
    const visit = this.own.get(id);
    if (!visit) return null;
    const all = visit.governor.budgets();
    const removalOf = this.store.removalsDuring(visit);
    const budgets = all.filter(({ origin }) => !removalOf(new URL(origin).hostname));
    // Any page can embed what a removed site served.
    return { budgets, pages: budgets.length === all.length ? visit.pages : [] };
  }

  async stop(id: number): Promise<void> {
    const visit = this.own.get(id);
    if (!visit) throw notFound(`Visit ${id} is not running in this process.`);
    visit.governor.haltedBecause ??= 'The user stopped the visit.';
    await visit.end();
  }

  async close(): Promise<void> {
    this.questions.close();
    await Promise.allSettled([...this.own.keys()].map((id) => this.stop(id)));
  }

  all(): VisitSummary[] {
    return this.store.all();
  }

  get(id: number): VisitLog {
    const log = this.store.get(id);
    if (!log) throw notFound(`There is no visit ${id}.`);
    return log;
  }

  /** A log with gaps, from a removal or for secrets that are left out, is signed again so that it verifies elsewhere too. */
  export(id: number): VisitLog {
    const stored = this.get(id);
    const log = withoutSecrets(stored);
    const ring = this.settings.identities.keys.agent;
    if (!log.isRedacted || ring.describeLoss() || this.faultOf(stored) !== null) return log;
    return { ...log, removalSeal: signWith(ring.current(), removalText(log)) };
  }

  faultOf(log: VisitLog): string | null {
    const keys = this.teamKeys();
    return auditFault(log, {
      isKnownKey: (x) => keys.includes(x),
      stored: this.store.startedAt(log.startedAt, log.seal?.signature),
      hadRemoval: this.store.hasRemovals(),
    });
  }
}
