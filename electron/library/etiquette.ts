import type { Page } from 'playwright-core';
import type { AuditEntry, PageCapture, Question, Scope, VisitState } from '../../shared/visits/visits';
import { openApp } from '../app/app';

export type { AuditEntry, PageCapture, Question, Scope, VisitState };

export interface GovernedPageOptions {
  /** The data folder, whose identity, keys, network settings and opt-outs apply. */
  dataDir?: string;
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
}

export interface GovernedPage {
  page: Page;
  /** The page's text and picture, less what its publisher keeps out. */
  capture: () => Promise<PageCapture>;
  /** Closes the browser, and seals the audit log. */
  close: () => Promise<{ state: VisitState; reason: string | null; audit: AuditEntry[] }>;
}

/** A Playwright page that cannot break the browser-agent etiquette by accident. */
export async function openGovernedPage(options: GovernedPageOptions = {}): Promise<GovernedPage> {
  const app = openApp({ dataDir: options.dataDir });
  try {
    const visit = await app.visits.open({
      ...options,
      urls: [],
      scopes: options.scopes ?? [],
      templates: options.templates ?? [],
    });
    return {
      page: visit.page,
      capture: () => visit.capture(),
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
