import type { ListSource } from '../../shared/api/crawls';
import type { CardQuery } from '../../shared/cards/cards';
import type { CardSource } from '../../shared/cards/validation';
import type { Outcome } from '../../shared/census/outcomes';
import type { Range } from '../../shared/census/ranges';
import type { CaseKind } from '../../shared/desk/cases';
import type { OptOut } from '../../shared/desk/opt-outs';
import type { ProbeResult } from '../../shared/probes/trace';
import type { CardChange } from '../../shared/reports/comparison';
import type { SqlAnswer, SqlQuery } from '../../shared/reports/reports';
import type { IdentityInput, NetworkSettings } from '../../shared/settings/settings';
import type { OAuthGrant } from '../../shared/visits/visits';
import { create } from 'zustand';
import { createJSONStorage, persist } from 'zustand/middleware';

/** Everything that the user can be in the middle of, by its key in the store of drafts. */
export interface Drafts {
  'list-kind': SourceKind;
  'list-id': string;
  'list-day': string;
  /** False for none, since a forgotten draft would bring the demo's list back. */
  'list-source': ListSource | false;
  'list-extent': Extent;
  vantage: string;
  [crawl: `crawl-cell-${number}`]: Cell;
  cards: CardView;
  'public-key': string;
  'probe-text': string;
  probe: ProbeView;
  'look-up-text': string;
  'look-up': string;
  'case-email': string;
  'case-corrections': Corrections;
  [theCase: `note-${number}`]: string;
  [theCase: `reply-${number}`]: { of: string; body: string } | undefined;
  [theCase: `signature-${string}`]: Record<'headers' | 'host' | 'time' | 'address', string>;
  'opt-out-search': string;
  'opt-out-names': string;
  'opt-out-reason': string;
  'opt-out-date': string;
  'opt-out-suffix': boolean;
  [name: `opt-out ${string}`]: Partial<OptOut>;
  'machine-name': string;
  /** An edition's title and URL are its own, and so are not kept for the next. */
  citation: Record<'authors' | 'licence', string>;
  [pair: `card-changes-${string}`]: { kind: CardChange['kind'] | 'all'; search: string; domain?: string };
  'trend-crawls': number[];
  breakdown: string;
  sql: SqlQuery;
  'sql-run': SqlRun | undefined;
  validator: CardSource;
  'visit-urls': string;
  'visit-act': boolean;
  'visit-text-only': boolean;
  'visit-templates': string;
  grant: Partial<Omit<OAuthGrant, 'expiresOn'> & { expiresOn: string }>;
  [host: `publisher ${string}`]: { rate?: string };
  agent: { name?: string; browserPath?: string };
  identity: Partial<IdentityFields>;
  network: Partial<Record<keyof NetworkSettings, string>>;
  'data-dir': string;
}

export type IdentityFields = Required<Omit<IdentityInput, 'addresses'>> & { addresses: string };

export type SourceKind = 'latest' | 'day' | 'id' | 'file' | 'crawl' | 'demo';

/** A query that the user ran. It stays with its answer, so that returning to the screen runs nothing. */
export interface SqlRun {
  query: SqlQuery;
  answer?: SqlAnswer;
  error?: Error;
  /** Set while it is running. */
  running?: AbortController;
}

export interface Extent {
  kind: 'all' | 'top' | 'sample';
  top: string;
  perRange: string;
  seed: string;
}

export interface Cell {
  outcome: Outcome;
  range?: Range;
}

export interface CardView {
  /** The latest crawl when absent. */
  crawlId?: number;
  search: string;
  filters: NonNullable<CardQuery['filters']>;
  allOf?: string[];
  selectedId?: number;
}

interface ProbeView {
  domain?: string;
  result?: ProbeResult;
  /** Present for a probe that was just run, and so can be saved. */
  runId?: string;
  savedId?: number;
  /** `performance.now()` when it began, for drawing the phase that is still open. */
  startedAt?: number;
  error?: Error;
}

export interface CaseChoice {
  kind: CaseKind;
  ticked: string[];
  /** Typed in, beside the email's own candidates. */
  others: string;
  sender: string;
  receivedOn: string;
}

export interface Corrections extends Partial<CaseChoice> {
  /** The email that they were made to. They are discarded when it is replaced. */
  source: string;
}

/** These hold what a site served, work under way or perhaps a private key, and so are never written anywhere. The rest outlive a reload. */
const RESULTS: (keyof Drafts)[] = ['probe', 'sql-run', 'public-key'];
/** Session storage is small, and a write past its limit throws. */
const LONGEST_KEPT = 200_000;

const useDrafts = create<{ [Key in keyof Drafts]?: Drafts[Key] | null }>()(
  persist(() => ({}), {
    name: 'drafts',
    storage: createJSONStorage(() => sessionStorage),
    partialize: (drafts) =>
      Object.fromEntries(
        Object.entries(drafts).filter(
          ([key, value]) =>
            !RESULTS.some((result) => result === key) && JSON.stringify(value ?? null).length <= LONGEST_KEPT,
        ),
      ),
  }),
);

/** State that outlives its screen, so that what was typed is still there on return. Null forgets it. */
export function useDraft<Key extends keyof Drafts>(
  key: Key,
  initial: Drafts[Key],
): [Drafts[Key], (value: Drafts[Key] | null) => void] {
  return [useDrafts(() => getDraft(key)) ?? initial, (value) => setDraft(key, value)];
}

export function getDraft<Key extends keyof Drafts>(key: Key): Drafts[Key] | null | undefined {
  return useDrafts.getState()[key];
}

export function setDraft<Key extends keyof Drafts>(key: Key, value: Drafts[Key] | null): void {
  useDrafts.setState((drafts) => ({ ...drafts, [key]: value }));
}

/** Empties a form once `saved` is stored, unless more was typed in the meantime. */
export function clearSavedDraft<Key extends keyof Drafts>(
  key: Key,
  saved: Drafts[Key],
  rest?: Drafts[Key],
): void {
  if (getDraft(key) === saved) setDraft(key, rest ?? null);
}

/** After a removal. */
export function forgetResults(): void {
  for (const key of RESULTS) setDraft(key, null);
}

export function forgetDrafts(): void {
  useDrafts.setState({}, true);
}
