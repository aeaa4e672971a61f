import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentSettings, OriginBudget, Scope, VisitLog, VisitState } from '../../shared/visits/visits';
import { machineClock } from '../base/clock';
import type { Identities } from '../identity/identities';
import type { SocketTransport } from '../net/transport';
import { PaceStore } from '../store/pace-store';
import type { VisitStore } from '../store/visit-store';
import { AgentIdentity } from './agent-identity';
import { AuditTrail } from './audit/audit-trail';
import { SecretMask } from './audit/secret-mask';
import { startBrowserProxy, type BrowserProxy } from './browser/browser-proxy';
import { findBrowser } from './browser/find-browser';
import { launchBrowser, type RunningBrowser } from './browser/launch-browser';
import { Tabs } from './browser/tabs';
import { Consent, checkTemplates, type Ask } from './consent';
import { Forwarder } from './forwarder';
import { Governor } from './governor';
import { Interceptor } from './interceptor';
import type { PageSource } from './page-sources';
import { PolicyReader } from './publisher-policy';
import { VisitTally } from './visit-tally';
import { Problem } from '../../shared/basics/errors';

export interface VisitOptions {
  urls: string[];
  user: string;
  scopes: Scope[];
  templates: string[];
  ask?: Ask;
  expectedRequests?: number;
  headless?: boolean;
  textOnly?: boolean;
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

export interface OpenVisit {
  id: number;
  browser: RunningBrowser;
  proxy: BrowserProxy;
  tabs: Tabs<PageSource>;
  interceptor: Interceptor;
  tally: VisitTally;
  consent: Consent;
  isEnding: () => boolean;
  budgets: () => OriginBudget[];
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
  const {
    textOnly: isTextOnly = false,
    isForAnyAgent = false,
    headless = true,
    expectedRequests = 0,
  } = options;
  checkTemplates(options.templates, options.scopes);
  const identity = new AgentIdentity(identities, settings, options.user);
  const program = findBrowser(settings.browserPath);
  const tally = new VisitTally(
    new Set(['read', ...options.scopes]),
    new Map(Object.entries(settings.agreedRates ?? {})),
  );
  const mask = new SecretMask((value) => identity.digestOf(`value ${identity.session} ${value}`));
  const consent = new Consent(tally, identity, mask, options);
  let abandonLog = (): unknown => undefined;
  try {
    const transport = closedLater(parts.openTransport());
    const governor = new Governor(closedLater(new PaceStore(parts.paceFile)), machineClock);
    const trail = new AuditTrail(
      {
        store,
        mask,
        sign: (text) => identity.sign(text),
        onUnwritable: (reason) => (tally.haltedBecause ??= reason),
      },
      options.urls,
    );
    abandonLog = () => trail.seal('halted', 'The browser did not start.');
    const forwarder = new Forwarder({
      governor,
      tally,
      identity,
      consent,
      trail,
      transport,
      isOptedOut,
      expectedRequests,
      browserUserAgent: () => browser.userAgent,
    });
    const policies = new PolicyReader(forwarder, tally, identity.agent.name, machineClock);
    const interceptor = new Interceptor(forwarder, policies, { isTextOnly, withholdsPages: isForAnyAgent });
    closers.push(() => drain(interceptor, forwarder));
    const proxy = closedLater(
      await startBrowserProxy({
        onRequest: (request) => void interceptor.handle(request),
        onWebSocket: (url) => void forwarder.refuse('GET', url, NO_WEB_SOCKETS),
      }),
    );
    const browser = closedLater(
      await launchBrowser(program, proxy, { headless, usesDefaultContext: isForAnyAgent }),
    );
    void browser.exited.then((isOrderly) => isOrderly || (tally.haltedBecause ??= 'The browser crashed.'));
    const tabs = new Tabs(browser.session, {
      userAgent: `${browser.userAgent} ${identity.agent.suffix}`,
      sourceOf: (url) => interceptor.sources.of(url),
    });
    await tabs.watch();

    let isEnding = false;
    async function end(state: VisitState, reason: string | null): Promise<VisitLog> {
      isEnding = true;
      tally.haltedBecause ??= 'The visit has ended.';
      consent.close();
      await closeAll();
      trail.seal(state, reason);
      return store.get(trail.key.id) as VisitLog;
    }
    let ending: Promise<VisitLog> | undefined;
    return {
      id: trail.key.id,
      browser,
      proxy,
      tabs,
      interceptor,
      tally,
      consent,
      isEnding: () => isEnding,
      budgets: () => governor.budgets(tally),
      end: (state = tally.haltedBecause ? 'halted' : 'finished', reason = tally.haltedBecause) =>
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
