import { Problem } from '../../shared/errors';
import { quote } from '../../shared/format';
import type { NetworkSettings } from '../../shared/settings';
import type { LiveVisit, PageCapture, Question, VisitLog, VisitSummary } from '../../shared/visits';
import type { OptOuts } from '../desk/opt-outs';
import type { Identities } from '../identity/identities';
import type { Network } from '../net/network';
import type { VisitStore } from '../store/visit-store';
import { auditFault } from './audit-chain';
import type { BrowserAgent } from './browser-agent';
import type { OpenVisit, VisitOptions } from './open-visit';

export interface VisitsParts {
  store: VisitStore;
  agent: BrowserAgent;
  identities: Identities;
  optOuts: OptOuts;
  openNetwork: (settings: NetworkSettings) => Network;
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
  private questions = 0;

  constructor(private readonly parts: VisitsParts) {}

  /** A governed page for the caller to drive. */
  async open(options: StartOptions, network: NetworkSettings): Promise<OpenVisit> {
    const { store, agent, identities, optOuts, openNetwork, actor } = this.parts;
    // Loaded on demand, since Playwright is large.
    const { openVisit } = await import('./open-visit');
    const parts = {
      store,
      identities,
      settings: agent.settings(),
      openNetwork: () => openNetwork(network),
      isOptedOut: (host: string) => optOuts.entryFor(host) !== null,
    };
    return openVisit(parts, { ...options, user: options.user ?? actor() });
  }

  /** Opens pages in turn. With `attended`, questions wait for `answer`. */
  async start(
    options: StartOptions & { attended?: boolean },
    network: NetworkSettings,
  ): Promise<RunningVisit> {
    const urls = options.urls.map((url) => pageUrl(url.trim()));
    let isAsking = false;
    const viaConsole = (question: Question): Promise<boolean> =>
      new Promise((answer) => (own.asking = { question: { ...question, id: ++this.questions }, answer }));
    const put = options.attended ? viaConsole : options.ask;
    const ask =
      put &&
      (async (question: Question): Promise<boolean> => {
        if (own.visit.ledger.haltedBecause) return false;
        isAsking = true;
        return Promise.resolve(put(question)).finally(() => (isAsking = false));
      });
    const own: Own = { visit: await this.open({ ...options, urls, ask }, network), pages: [], asking: null };
    const { id } = own.visit;
    this.own.set(id, own);
    for (const old of [...this.own.keys()].slice(0, -VISITS_KEPT))
      if (this.get(old).state !== 'running') this.own.delete(old);
    const { openPages } = await import('./open-pages');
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
    const keys = this.parts.identities.keys.agent.records();
    return auditFault(log, (x) => keys.some(({ publicJwk }) => publicJwk.x === x));
  }
}
