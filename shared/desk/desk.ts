import { sum } from '../basics/collections';
import type { ActivityAnswer } from './activity';
import type { CaseSummary, SIGNATURE_VERDICTS } from './cases';
import type { OptOut } from './opt-outs';
import type { NumberedCard } from '../cards/cards';
import type { SavedProbe } from '../probes/trace';

export interface HeldCard extends Pick<NumberedCard, 'id' | 'domain' | 'shape' | 'name' | 'fetchedAt'> {
  crawlId: number;
}

/** `requests` counts the audit entries, of which only `sent` were not refused. */
export interface HeldVisit {
  id: number;
  host: string;
  requests: number;
  sent: number;
}

/** What is stored for a name, its `www.` form and all below it: what a removal would take. */
export interface Holdings {
  name: string;
  cards: HeldCard[];
  probes: SavedProbe[];
  visits: HeldVisit[];
  /** A removal has left the tables, but backups or the log may still hold what it took. */
  isRemovalUnfinished: boolean;
}

/** How a removal stands, on every machine that this one has heard from. */
export interface RemovalStanding {
  uid: string;
  name: string;
  /** The latest day on which it erased something, or else was applied. */
  on: string;
  /** Null if the counts were not recorded. */
  erased: Erased | null;
  /** The active machines that are not known to have applied it. */
  awaits: string[];
  /** Whether an active colleague has stored something of the site since it applied the removal, or has not said. */
  mayHoldMore: boolean;
}

export interface Lookup extends Holdings {
  optOut: OptOut | null;
  ranks: { list: string; crawlIds: number[]; name: string; rank: number }[];
  cases: CaseSummary[];
  /** The registrable domain, where the name is below one. Lists hold those. */
  parent: string | null;
  /** The latest removal that covers the name. */
  removal: RemovalStanding | null;
  /** False in a data folder without a crawl, such as a mistyped one. */
  hasCrawls: boolean;
  /** Set if the entry is someone's mailbox or page at a shared site. It says so, and that site is not looked up. */
  sharedSite: string | null;
  /** For an email address: the cards and the saved probes, of any site, whose text has it. */
  mentions: ({ address: string } & Pick<Holdings, 'cards' | 'probes'>) | null;
}

export interface RemovalPreview extends Holdings {
  backups: string[];
}

/** What a removal took from one machine's tables. */
export interface Erased {
  cards: number;
  probes: number;
  auditEntries: number;
}

export interface Receipt {
  name: string;
  at: string;
  removed: Erased & { backups: number };
  optOut: OptOut | null;
  /** Where the name still appears, and why. */
  remains: string[];
  /** What could not be cleared. A removal with none is complete. */
  problems: string[];
  /** The machines of the team that are not known to have applied it. */
  awaits: string[];
}

export interface SignatureAnswer {
  verdict: keyof typeof SIGNATURE_VERDICTS;
  explanation: string;
  /** What to ask the site for. */
  missing: string[];
  isOneOfSeveral?: true;
  isUnsigned?: true;
  /** Given if the log has no signature, and a time is known. */
  activity?: ActivityAnswer;
}

export function holdsAny({ cards, probes, visits }: Holdings): boolean {
  return cards.length + probes.length + visits.length > 0;
}

export function hasErased(erased: Erased | null): boolean {
  return Object.values(erased ?? {}).some(Boolean);
}

/** Null if nothing is known to have been erased, and some counts were not recorded. */
export function totalErased(all: readonly (Erased | null)[]): Erased | null {
  if (!all.some(hasErased) && all.includes(null)) return null;
  const total = (part: keyof Erased): number => sum(all, (erased) => erased?.[part] ?? 0);
  return { cards: total('cards'), probes: total('probes'), auditEntries: total('auditEntries') };
}
