import { setTimeout as sleep } from 'node:timers/promises';
import { Problem } from '../../shared/basics/errors';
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
import { AuditTrail } from './audit/audit-trail';
import { startBrowserProxy, type BrowserProxy } from './browser/browser-proxy';
import { findBrowser } from './browser/find-browser';
import { launchBrowser, type RunningBrowser } from './browser/launch-browser';
import { Consent, checkTemplates, type Ask } from './consent';
import { Forwarder } from './forwarder';
import { Governor } from './governor';
import { Interceptor } from './interceptor';
import { PolicyReader } from './publisher-policy';
import { Tabs } from './tabs';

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

/** How long the end of a visit waits for responses that are on their way. */
const LAST_RESPONSES_MS = 3_000;
const NO_WEB_SOCKETS = 'WebSockets are blocked, because their messages cannot be checked.';

/** Opens a browser whose every request passes the governor. */
export async function openVisit(parts: VisitParts, options: VisitOptions): Promise<OpenVisit> {
  const closers: (() => unknown)[] = [];
  const closeAll = async (): Promise<void> => {
    for (const close of closers.splice(0).reverse()) await close();
  };
  const closedLater = <Part extends { close: () => unknown }>(part: Part): Part => {
    closers.push(() => part.close());
    return part;
  };

  const { identities, settings, store, isOptedOut } = parts;
  if (settings.makesNoVisits)
    throw new Problem(
      'bad-input',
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
      browserUserAgent: () => browser.userAgent,
    });
    const policies = new PolicyReader(forwarder, governor, identity.agent.name, machineClock);
    const interceptor = new Interceptor(forwarder, policies, { isTextOnly, withholdsPages: isForAnyAgent });
    closers.push(() => drain(interceptor, forwarder));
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
    const userAgent = `${browser.userAgent} ${identity.agent.suffix}`;
    const tabs = new Tabs(browser.session, userAgent, interceptor.sources);
    await tabs.watch();

    let isEnding = false;
    async function end(state: VisitState, reason: string | null): Promise<VisitLog> {
      isEnding = true;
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
      isEnding: () => isEnding,
      end: (state = governor.haltedBecause ? 'halted' : 'finished', reason = governor.haltedBecause) =>
        (ending ??= end(state, reason)),
    };
  } catch (error) {
    await closeAll();
    abandonLog();
    throw error;
  }
}

/** What is still on the wire belongs in the log. */
async function drain(interceptor: Interceptor, forwarder: Forwarder): Promise<void> {
  for (const deadline = performance.now() + LAST_RESPONSES_MS; interceptor.open.size > 0; await sleep(25))
    if (performance.now() > deadline) forwarder.cutShort();
}
