import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from 'playwright-core';
import { Problem, messageOf } from '../../shared/basics/errors';
import { quote } from '../../shared/basics/format';
import type {
  AgentSettings,
  AuditLink,
  OriginBudget,
  PageCapture,
  Scope,
  VisitLog,
  VisitState,
} from '../../shared/visits/visits';
import type { Identities } from '../identity/identities';
import { connectTo } from '../net/http/downloader';
import type { SocketTransport } from '../net/transport';
import type { VisitStore } from '../store/visit-store';
import { AgentIdentity } from './agent-identity';
import { linkAfter, sealedText, summaryDigest } from './audit-chain';
import { startBrowserProxy } from './browser-proxy';
import { capturePage } from './capture';
import { Consent, TEMPLATE, type Ask } from './consent';
import { Forwarder } from './forwarder';
import { findBrowser } from './find-browser';
import { Interceptor } from './interceptor';
import { Governor } from './governor';
import { launchBrowser } from './launch-browser';
import { VisitLedger } from './visit-ledger';
import { systemClock } from '../base/clock';

export interface VisitOptions {
  urls: string[];
  user: string;
  scopes: Scope[];
  templates: string[];
  ask?: Ask;
  expectedRequests?: number;
  headless?: boolean;
}

export interface VisitParts {
  identities: Identities;
  settings: AgentSettings;
  store: VisitStore;
  openTransport: () => SocketTransport;
  isOptedOut: (host: string) => boolean;
}

export interface OpenVisit {
  id: number;
  page: Page;
  interceptor: Interceptor;
  ledger: VisitLedger;
  budgets: () => OriginBudget[];
  capture: (use?: 'keeping' | 'showing') => Promise<PageCapture>;
  /** Closes the browser and seals the log. Later calls give the same log. */
  end: (state?: VisitState, reason?: string | null) => Promise<VisitLog>;
}

/** There is one, because an origin's limits hold across every visit in the process. */
const GOVERNOR = new Governor(systemClock);

/** Opens a browser whose every request passes the governor. */
export async function openVisit(
  { identities, settings, store, openTransport, isOptedOut }: VisitParts,
  options: VisitOptions,
): Promise<OpenVisit> {
  const stray = options.templates.find((template) => !TEMPLATE.test(template));
  if (stray !== undefined)
    throw new Problem(
      'bad-input',
      `The template ${quote(stray)} must be a method and a URL, such as "POST https://example.org/search*".`,
    );
  if (options.templates.length > 0 && !options.scopes.includes('act'))
    throw new Problem(
      'bad-input',
      'A template approves a change of state, so the visit needs the scope "act".',
    );
  const identity = new AgentIdentity(identities, settings, options.user);
  const browserPath = findBrowser(settings.browserPath);
  openTransport().close();

  const ledger = new VisitLedger(new Set(['read', ...options.scopes]));
  const startedAt = new Date().toISOString();
  const { id, uid } = store.begin(startedAt, options.urls);
  const chain: AuditLink[] = [];
  const forwarder = new Forwarder({
    governor: GOVERNOR,
    ledger,
    identity,
    consent: new Consent(ledger, identity, options),
    isOptedOut,
    expectedRequests: options.expectedRequests ?? 0,
    browserUserAgent: () => browser.userAgent,
    connect: (host) => {
      const transport = openTransport();
      return connectTo(transport, host).finally(() => transport.close());
    },
    record: (entry) => {
      const link = linkAfter(chain.at(-1), entry);
      try {
        store.append({ id, uid }, chain.push(link), link);
      } catch (error) {
        ledger.haltedBecause ??= `The audit log cannot be written: ${messageOf(error)}`;
      }
    },
  });
  const interceptor = new Interceptor(forwarder, ledger, identity.agent.name, settings.agreedRates ?? {});
  const proxy = await startBrowserProxy({
    onRequest: (request, response) => void interceptor.handle(request, response),
    onBlocked: (method, url, reason) => void forwarder.refuse(method, url, reason),
  });
  const browser = await launchBrowser(browserPath, proxy, {
    headless: options.headless ?? true,
    suffix: identity.agent.suffix,
  }).catch((error: unknown) => {
    proxy.close();
    store.end(id, 'halted', 'The browser did not start.', null);
    throw new Problem(
      'unavailable',
      `The browser at ${browserPath} did not start: ${messageOf(error).split('\n')[0]}`,
    );
  });

  async function end(state: VisitState, reason: string | null): Promise<VisitLog> {
    ledger.haltedBecause ??= 'The visit has ended.';
    await browser.browser.close();
    proxy.close();
    // What is still on the wire belongs in the log. A question that nobody answers must not hold it open.
    for (
      const deadline = performance.now() + 35_000;
      interceptor.pending > 0 && performance.now() < deadline;
    )
      await sleep(25);
    const summary = summaryDigest({ startedAt, urls: options.urls, reason });
    const seal = { ...identity.sign(sealedText({ startedAt, state, chain }, summary)), summary };
    store.end(id, state, reason, seal);
    return { id, startedAt, urls: options.urls, state, reason, isRedacted: false, chain, seal };
  }

  let ending: Promise<VisitLog> | undefined;
  const { page } = browser;
  let documentUrl = '';
  // A script can rewrite the address, so signals are found by the URL that was loaded.
  page.on('response', (response) => {
    if (response.request().isNavigationRequest() && response.frame() === page.mainFrame())
      documentUrl = response.url().split('#')[0] ?? '';
  });
  return {
    id,
    page,
    interceptor,
    ledger,
    budgets: () => GOVERNOR.budgets(ledger),
    capture: (use = 'keeping') =>
      capturePage(page, interceptor.pageSignals.get(documentUrl), interceptor.hasUnkeepableFrame, use),
    end: (state = ledger.haltedBecause ? 'halted' : 'finished', reason = ledger.haltedBecause) =>
      (ending ??= end(state, reason)),
  };
}
