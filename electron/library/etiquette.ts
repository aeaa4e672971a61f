import type { Page } from 'playwright-core';
import type { AuditEntry, PageCapture, Question, Scope, VisitState } from '../../shared/visits/visits';
import type { NetworkOptions } from '../../shared/settings/settings';
import { openApp } from '../app/app';
import { pinnedBy } from '../app/settings';

export type { AuditEntry, NetworkOptions, PageCapture, Question, Scope, VisitState };

export interface GovernedPageOptions {
  /** The data folder, whose identity, keys, network settings and opt-outs apply. */
  dataDir?: string;
  /** As for `openCanvass`. They take the place of the saved settings, and are not saved. */
  network?: NetworkOptions;
  /** Whom the agent acts for. Sites see only a pseudonym of it. */
  user?: string;
  scopes?: Scope[];
  /** Without this, whatever needs a person's word is refused. */
  ask?: (question: Question) => boolean | Promise<boolean>;
  /** Requests that need no confirmation, such as `POST https://example.org/search*`. */
  templates?: string[];
  /** Shown when the visit asks to go past 150 requests to one origin. */
  expectedRequests?: number;
  headless?: boolean;
  /** Skips images, fonts and media. */
  textOnly?: boolean;
}

export interface GovernedPage {
  page: Page;
  /** The text and picture of `page`, or of another tab, less what its publisher keeps out. */
  capture: (tab?: Page) => Promise<PageCapture>;
  /** Closes the browser, and seals the audit log. */
  close: () => Promise<{ state: VisitState; reason: string | null; audit: AuditEntry[] }>;
}

/** A Playwright page that cannot break the browser-agent etiquette by accident. */
export async function openGovernedPage(options: GovernedPageOptions = {}): Promise<GovernedPage> {
  const {
    dataDir,
    network = {},
    user,
    scopes = [],
    templates = [],
    ask,
    expectedRequests,
    headless,
    textOnly,
  } = options;
  const app = openApp({ dataDir, pinned: pinnedBy(network) });
  try {
    const visit = await app.visits.openPage({
      user,
      scopes,
      templates,
      ask: ask && (async (question) => (await ask(question)) === true),
      expectedRequests,
      headless,
      textOnly,
    });
    return {
      page: visit.page,
      capture: (tab = visit.page) => visit.capture(tab),
      close: async () => {
        const { state, reason, chain } = await visit.end().finally(app.close);
        return { state, reason, audit: chain.flatMap(({ entry }) => entry ?? []) };
      },
    };
  } catch (error) {
    await app.close();
    throw error;
  }
}
