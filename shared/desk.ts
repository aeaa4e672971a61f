import type { CaseSummary } from './cases';
import type { OptOut } from './opt-outs';
import type { CardShape } from './outcomes';
import type { SavedProbe } from './trace';

export interface HeldCard {
  id: number;
  crawlId: number;
  domain: string;
  shape: CardShape;
  name: string | null;
  fetchedAt: string;
}

/** What is stored for a name, its `www.` form and all below it: what a removal would take. */
export interface Holdings {
  name: string;
  cards: HeldCard[];
  probes: SavedProbe[];
  visits: { id: number; host: string; requests: number }[];
}

export interface Lookup extends Holdings {
  optOut: OptOut | null;
  ranks: { list: string; crawlIds: number[]; name: string; rank: number }[];
  cases: CaseSummary[];
  /** The registrable domain, where the name is below one. Lists hold those. */
  parent: string | null;
}

export const NOTHING_STORED =
  'A domain without a card is never stored: a crawl keeps only totals, so there is no record of whether or how it answered.';

export interface RemovalPreview extends Holdings {
  backups: string[];
}

export interface Receipt {
  name: string;
  at: string;
  removed: { cards: number; probes: number; auditEntries: number; backups: number };
  optOut: OptOut | null;
  /** Where the name still stands, and why. */
  remains: string[];
  /** What could not be cleared. A removal with none is complete. */
  problems: string[];
}

export const SIGNATURE_VERDICTS = {
  ours: 'Ours',
  replayed: 'Ours, but replayed',
  'not-ours': 'Not ours',
  'cannot-tell': 'Cannot tell',
} as const;

export interface SignatureAnswer {
  verdict: keyof typeof SIGNATURE_VERDICTS;
  explanation: string;
  /** What to ask the site for. */
  missing: string[];
}
