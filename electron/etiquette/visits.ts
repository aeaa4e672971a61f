import { Problem } from '../../shared/errors';
import { quote } from '../../shared/format';
import type { NetworkSettings } from '../../shared/settings';
import type {
  AgentSettings,
  LiveVisit,
  PageCapture,
  PublisherReport,
  Question,
  VisitLog,
  VisitSummary,
} from '../../shared/visits';
import { isPublicName, nameIn } from '../census/names';
import type { OptOuts } from '../desk/opt-outs';
import { AGENT_NAME } from '../identity/agent';
import type { Identities } from '../identity/identities';
import type { Network } from '../net/network';
import type { SettingsStore } from '../store/settings-store';
import type { VisitStore } from '../store/visit-store';
import { auditFault } from './audit-chain';
import { CEILING_PER_SECOND } from './origin-pace';
import type { Task, TaskOptions } from './task';

export interface VisitsParts {
  store: VisitStore;
  settings: SettingsStore;
  identities: Identities;
  optOuts: OptOuts;
  openNetwork: (settings: NetworkSettings) => Network;
  actor: () => string;
}

export type VisitOptions = Omit<TaskOptions, 'user'> & { user?: string };

export interface RunningVisit {
  id: number;
  pages: PageCapture[];
  done: Promise<VisitLog>;
}

interface Own {
  task: Task;
  pages: PageCapture[];
  asking: { question: Question & { id: number }; answer: (approved: boolean) => void } | null;
}

/** Pages are held in memory only, and only for the last few tasks. */
const TASKS_KEPT = 5;

function pageUrl(typed: string): string {
  const text = /^[a-z][\w+.-]*:(?!\d)/i.test(typed) ? typed : `https://${typed}`;
  if (!URL.canParse(text) || !text.toLowerCase().startsWith('https://'))
    throw new Problem('bad-input', `${quote(typed)} is not an https:// address.`);
  return new URL(text).href;
}

/** Governed browser tasks, their logs, and what they add up to for each publisher. */
export class Visits {
  private readonly own = new Map<number, Own>();
  private questions = 0;

  constructor(private readonly parts: VisitsParts) {}

  /** A governed page for the caller to drive. */
  async open(options: VisitOptions, network: NetworkSettings): Promise<Task> {
    const { store, identities, optOuts, openNetwork, actor } = this.parts;
    // Loaded on demand, since Playwright is large.
    const { openTask } = await import('./task');
    const parts = {
      store,
      identities,
      settings: this.agentSettings(),
      openNetwork: () => openNetwork(network),
      isOptedOut: (host: string) => optOuts.entryFor(host) !== null,
    };
    return openTask(parts, { ...options, user: options.user ?? actor() });
  }

  /** Opens pages in turn. With `attended`, questions wait for `answer`. */
  async start(
    options: VisitOptions & { attended?: boolean },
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
        if (own.task.ledger.haltedBecause) return false;
        isAsking = true;
        return Promise.resolve(put(question)).finally(() => (isAsking = false));
      });
    const own: Own = { task: await this.open({ ...options, urls, ask }, network), pages: [], asking: null };
    const { id } = own.task;
    this.own.set(id, own);
    for (const old of [...this.own.keys()].slice(0, -TASKS_KEPT))
      if (this.get(old).state !== 'running') this.own.delete(old);
    const { openPages } = await import('./open-pages');
    return {
      id,
      pages: own.pages,
      done: openPages(
        own.task,
        urls,
        (page) => own.pages.push(page),
        () => isAsking,
      ),
    };
  }

  live(id: number): LiveVisit | null {
    const own = this.own.get(id);
    return own
      ? { budgets: own.task.budgets(), question: own.asking?.question ?? null, pages: own.pages }
      : null;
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
    own.task.ledger.haltedBecause ??= 'The user stopped the task.';
    if (own.asking) this.answer(id, own.asking.question.id, false);
    await own.task.end();
  }

  async stopAll(): Promise<void> {
    await Promise.allSettled([...this.own.keys()].map((id) => this.stop(id)));
  }

  /** After a removal, nothing that a site served stays on the screen. */
  forgetPages(): void {
    for (const own of this.own.values()) own.pages.length = 0;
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

  publishers(): PublisherReport[] {
    const { agreedRates = {} } = this.agentSettings();
    return this.parts.store.publishers().map((report) => ({
      ...report,
      isOptedOut: this.parts.optOuts.covering(report.host) !== null,
      agreedPerSecond: agreedRates[report.host] ?? null,
    }));
  }

  agentSettings(): AgentSettings {
    return this.parts.settings.get('agent') ?? {};
  }

  /** An empty value goes back to the default. */
  configure({ name, browserPath }: Pick<AgentSettings, 'name' | 'browserPath'>): void {
    if (name && !AGENT_NAME.test(name))
      throw new Problem(
        'bad-input',
        `The agent's name ${quote(name)} must be vendor-product in lower-case letters, such as acme-helper.`,
      );
    const old = this.agentSettings();
    this.parts.settings.set('agent', {
      ...old,
      name: (name ?? old.name) || undefined,
      browserPath: (browserPath ?? old.browserPath) || undefined,
    });
  }

  /** An agreed rate takes the place of the publisher's Max-RPS. Null withdraws it. */
  agreeRate(entry: string, perSecond: number | null): void {
    const host = nameIn(entry);
    if (!isPublicName(host)) throw new Problem('bad-input', `${quote(entry)} is not a public host name.`);
    if (perSecond !== null && !(perSecond > 0 && perSecond <= CEILING_PER_SECOND))
      throw new Problem(
        'bad-input',
        `A rate must be above 0 and at most ${CEILING_PER_SECOND} request a second.`,
      );
    const old = this.agentSettings();
    const others = Object.entries(old.agreedRates ?? {}).filter(([name]) => name !== host);
    this.parts.settings.set('agent', {
      ...old,
      agreedRates: Object.fromEntries(perSecond === null ? others : [...others, [host, perSecond]]),
    });
  }
}
