import { badInput } from '../../shared/basics/errors';
import type {
  AgentSettings,
  PageCapture,
  VisitChoices,
  VisitLog,
  VisitState,
} from '../../shared/visits/visits';
import { machineClock } from '../base/clock';
import type { Identities } from '../identity/identities';
import type { SocketTransport } from '../net/transport';
import { PaceStore } from '../store/pace-store';
import type { BegunVisit, VisitStore } from '../store/visit-store';
import { AgentIdentity } from './agent-identity';
import { AuditTrail } from './audit/audit-chain';
import { startBrowserProxy, type BrowserProxy } from './browser/browser-proxy';
import { findBrowser } from './browser/find-browser';
import { launchBrowser, type RunningBrowser } from './browser/launch-browser';
import { Consent, checkTemplates, type Ask } from './consent';
import { Forwarder } from './forwarder';
import { Governor } from './governor';
import { Interceptor } from './interceptor';
import { PageSources, Tabs } from './tabs';

export interface VisitOptions extends VisitChoices {
  urls: string[];
  user: string;
  ask?: Ask;
  /** Whether the browser is handed to clients that know nothing of Canvass. */
  isForAnyAgent?: boolean;
}

export interface VisitParts {
  identities: Identities;
  settings: AgentSettings;
  store: VisitStore;
  paceFile: string;
  openTransport: () => SocketTransport;
  isOptedOut: (host: string) => boolean;
}

export interface OpenVisit extends BegunVisit {
  browser: RunningBrowser;
  proxy: BrowserProxy;
  tabs: Tabs;
  interceptor: Interceptor;
  governor: Governor;
  consent: Consent;
  /** Those that it opened by itself. They are never stored. */
  pages: PageCapture[];
  isEnding: () => boolean;
  /** Closes the browser and seals the log. Later calls give the same log. */
  end: (state?: VisitState, reason?: string | null) => Promise<VisitLog>;
}

const NO_WEB_SOCKETS = 'WebSockets are blocked, because their messages cannot be checked.';

/** Opens a browser whose every request passes the governor. */
export async function openVisit(parts: VisitParts, options: VisitOptions): Promise<OpenVisit> {
  const opened: { close: () => unknown }[] = [];
  const closeAll = async (): Promise<void> => {
    for (const part of opened.splice(0).reverse()) await part.close();
  };
  const closedLater = <Part extends (typeof opened)[number]>(part: Part): Part => {
    opened.push(part);
    return part;
  };

  const { identities, settings, store, isOptedOut } = parts;
  if (settings.makesNoVisits)
    throw badInput(
      "You have said that you make no visits, so your policy page does not describe the browser agent. Change that in the agent's settings, and publish a new site kit first.",
    );
  const { user, ask, scopes = [], templates = [], expectedRequests = 0 } = options;
  const { textOnly: isTextOnly = false, isForAnyAgent = false, headless = true } = options;
  checkTemplates(templates, scopes);
  const identity = new AgentIdentity(identities, settings, user);
  const program = findBrowser(settings.browserPath);
  let abandonLog = (): unknown => undefined;
  try {
    const transport = closedLater(parts.openTransport());
    const paces = closedLater(new PaceStore(parts.paceFile));
    const governor = new Governor(paces, machineClock, scopes, settings.agreedRates);
    const halt = (reason: string): string => (governor.haltedBecause ??= reason);
    const consent = new Consent(governor, identity, { user, ask, templates });
    const trail = new AuditTrail(store, identity, options.urls, halt);
    abandonLog = () => trail.seal('halted', 'The browser did not start.');
    const forwarder = new Forwarder({
      governor,
      identity,
      consent,
      trail,
      transport,
      isOptedOut,
      expectedRequests,
      userAgent: () => userAgent,
    });
    const sources = new PageSources();
    const interceptor = closedLater(
      new Interceptor(forwarder, sources, { isTextOnly, withholdsPages: isForAnyAgent }),
    );
    const proxy = closedLater(
      await startBrowserProxy(
        (request) => void interceptor.handle(request),
        (url) => void forwarder.refuse('GET', url, NO_WEB_SOCKETS),
      ),
    );
    const browser = closedLater(
      await launchBrowser(program, proxy, { headless, usesDefaultContext: isForAnyAgent }),
    );
    void browser.exited.then((isOrderly) => isOrderly || halt('The browser crashed.'));
    const userAgent: string = `${browser.userAgent} ${identity.agent.suffix}`;
    const tabs = new Tabs(browser.session, userAgent, sources);
    await tabs.watch();

    async function end(state: VisitState, reason: string | null): Promise<VisitLog> {
      halt('The visit has ended.');
      consent.close();
      await closeAll();
      trail.seal(state, reason);
      return store.get(trail.visit.id) as VisitLog;
    }
    let ending: Promise<VisitLog> | undefined;
    return {
      ...trail.visit,
      browser,
      proxy,
      tabs,
      interceptor,
      governor,
      consent,
      pages: [],
      isEnding: () => ending !== undefined,
      end: (state = governor.haltedBecause ? 'halted' : 'finished', reason = governor.haltedBecause) =>
        (ending ??= end(state, reason)),
    };
  } catch (error) {
    await closeAll();
    abandonLog();
    throw error;
  }
}
