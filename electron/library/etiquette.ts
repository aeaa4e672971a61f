import type { Page } from 'playwright-core';
import type {
  AuditEntry,
  PageCapture,
  Question,
  Scope,
  VisitChoices,
  VisitState,
} from '../../shared/visits/visits';
import type { NetworkOptions } from '../../shared/settings/settings';
import { openApp } from '../app/app';
import { pinnedBy } from '../app/settings';

export type { AuditEntry, NetworkOptions, PageCapture, Question, Scope, VisitState };

export interface GovernedPageOptions extends VisitChoices {
  /** The data folder, whose identity, keys, network settings and opt-outs apply. */
  dataDir?: string;
  /** As for `openCanvass`. They take the place of the saved settings, and are not saved. */
  network?: NetworkOptions;
  /** Without this, whatever needs a person's word is refused. */
  ask?: (question: Question) => boolean | Promise<boolean>;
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
  const { dataDir, network = {}, ask, ...choices } = options;
  const app = openApp({ dataDir, pinned: pinnedBy(network) });
  try {
    const { end, ...governed } = await app.visits.openPage({
      ...choices,
      ask: ask && (async (question) => (await ask(question)) === true),
    });
    return {
      ...governed,
      close: async () => {
        const { state, reason, chain } = await end().finally(app.close);
        return { state, reason, audit: chain.flatMap(({ entry }) => entry ?? []) };
      },
    };
  } catch (error) {
    await app.close();
    throw error;
  }
}
