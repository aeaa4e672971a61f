import { Problem } from '../../shared/basics/errors';
import { quote } from '../../shared/basics/format';
import type {
  LiveVisit,
  OpenQuestion,
  PageCapture,
  Question,
  VisitLog,
  VisitSummary,
} from '../../shared/visits/visits';
import { agentOf, type Agent } from '../identity/agent';
import type { VisitStore } from '../store/visit-store';
import { auditFault } from '../etiquette/audit-chain';
import type { BrowserAgent } from '../etiquette/browser-agent';
import type { OpenVisit, VisitOptions } from '../etiquette/open-visit';
import type { Settings } from './settings';

export interface VisitsParts {
  store: VisitStore;
  agent: BrowserAgent;
  settings: Settings;
  optOutFor: (host: string) => string | null;
  actor: () => string;
}

type StartOptions = Omit<VisitOptions, 'user'> & { user?: string };

export interface RunningVisit {
  id: number;
  pages: PageCapture[];
  done: Promise<VisitLog>;
}

interface Own {
  visit: OpenVisit;
  pages: PageCapture[];
  asking: { question: Question & { id: number }; answer: (approved: boolean) => void } | null;
}

/** Pages are held in memory only, and only for the last few visits. */
const VISITS_KEPT = 5;

function pageUrl(typed: string): string {
  const text = /^[a-z][\w+.-]*:(?!\d)/i.test(typed) ? typed : `https://${typed}`;
  if (!URL.canParse(text) || !text.toLowerCase().startsWith('https://'))
    throw new Problem('bad-input', `${quote(typed)} is not an https:// address.`);
  return new URL(text).href;
}

/** Governed visits: those that this process runs, and the logs of all. */
export class Visits {
  private readonly own = new Map<number, Own>();
  private lastQuestion = 0;

  constructor(private readonly parts: VisitsParts) {}

  get agent(): BrowserAgent {
    return this.parts.agent;
  }

  /** How the agent presents itself. */
  publicFace(): Agent {
    return agentOf(this.parts.settings.identities.require(), this.agent.settings());
  }

  /** A governed page for the caller to drive. */
  async open(options: StartOptions): Promise<OpenVisit> {
    const { store, agent, settings, optOutFor, actor } = this.parts;
    const network = settings.network();
    // Loaded on demand, since Playwright is large.
    const { openVisit } = await import('../etiquette/open-visit');
    const parts = {
      store,
      identities: settings.identities,
      settings: agent.settings(),
      openTransport: () => settings.openTransport(network),
      isOptedOut: (host: string) => optOutFor(host) !== null,
    };
    return openVisit(parts, { ...options, user: options.user ?? actor() });
  }

  /** Opens pages in turn. With `attended`, questions wait for `answer`. */
  async start(options: StartOptions & { attended?: boolean }): Promise<RunningVisit> {
    const urls = options.urls.map((url) => pageUrl(url.trim()));
    let isAsking = false;
    const viaConsole = (question: Question): Promise<boolean> =>
      new Promise((answer) => (own.asking = { question: { ...question, id: ++this.lastQuestion }, answer }));
    const put = options.attended ? viaConsole : options.ask;
    const ask =
      put &&
      (async (question: Question): Promise<boolean> => {
        if (own.visit.ledger.haltedBecause) return false;
        isAsking = true;
        return Promise.resolve(put(question)).finally(() => (isAsking = false));
      });
    const own: Own = { visit: await this.open({ ...options, urls, ask }), pages: [], asking: null };
    const { id } = own.visit;
    this.own.set(id, own);
    for (const old of [...this.own.keys()].slice(0, -VISITS_KEPT))
      if (this.get(old).state !== 'running') this.own.delete(old);
    const { openPages } = await import('../etiquette/open-pages');
    return {
      id,
      pages: own.pages,
      done: openPages(
        own.visit,
        urls,
        (page) => own.pages.push(page),
        () => isAsking,
      ),
    };
  }

  live(id: number): LiveVisit | null {
    const own = this.own.get(id);
    if (!own) return null;
    const all = own.visit.budgets();
    const hostOf = ({ origin }: { origin: string }): string => new URL(origin).hostname;
    const removed = this.parts.store.removedAfterStart(id, all.map(hostOf));
    const budgets = all.filter((budget) => !removed.has(hostOf(budget)));
    // Any page can embed what a removed site served.
    const pages = removed.size === 0 ? own.pages : [];
    return { budgets, question: own.asking?.question ?? null, pages };
  }

  /** Those that wait for an answer. */
  questions(): OpenQuestion[] {
    return [...this.own].flatMap(([visitId, { asking }]) =>
      asking ? { visitId, question: asking.question } : [],
    );
  }

  /** The question's number keeps a late click from answering the next one. */
  answer(id: number, questionId: number, approved: boolean): void {
    const own = this.own.get(id);
    if (own?.asking?.question.id !== questionId)
      throw new Problem('not-found', 'That question is no longer open.');
    own.asking.answer(approved);
    own.asking = null;
  }

  async stop(id: number): Promise<void> {
    const own = this.own.get(id);
    if (!own) throw new Problem('not-found', `Visit ${id} is not running in this process.`);
    own.visit.ledger.haltedBecause ??= 'The user stopped the visit.';
    if (own.asking) this.answer(id, own.asking.question.id, false);
    await own.visit.end();
  }

  async stopAll(): Promise<void> {
    await Promise.allSettled([...this.own.keys()].map((id) => this.stop(id)));
  }

  all(): VisitSummary[] {
    return this.parts.store.all();
  }

  get(id: number): VisitLog {
    const log = this.parts.store.get(id);
    if (!log) throw new Problem('not-found', `There is no visit ${id}.`);
    return log;
  }

  faultOf(log: VisitLog): string | null {
    const { settings, store } = this.parts;
    const keys = settings.identities.keys.agent.records();
    return auditFault(log, {
      isOurKey: (x) => keys.some(({ publicJwk }) => publicJwk.x === x),
      stored: store.startedAt(log.startedAt, log.seal?.signature),
      hadRemoval: store.hasRemovals(),
    });
  }
}
