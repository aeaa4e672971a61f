import type { OptOut } from './opt-outs';
import type { CardShape } from './outcomes';
import type { SavedProbe } from './trace';

/** The last four are the feedback categories of the browser-agent etiquette. */
export const CASE_KINDS = [
  'opt-out',
  'removal',
  'rate-limit',
  'content-licence',
  'action-misuse',
  'identity-spoofing',
] as const;
export type CaseKind = (typeof CASE_KINDS)[number];

export const CASE_KIND_LABELS: Record<CaseKind, string> = {
  'opt-out': 'Opt-out',
  removal: 'Removal',
  'rate-limit': 'Rate-limit complaint',
  'content-licence': 'Content licence',
  'action-misuse': 'Action misuse',
  'identity-spoofing': 'Identity spoofing',
};

export const CASE_STATES = ['open', 'waiting', 'closed'] as const;
export type CaseState = (typeof CASE_STATES)[number];

export const MAX_EMAIL_BYTES = 25 * 1024 * 1024;

export interface CaseDraft {
  kind: CaseKind;
  domains: string[];
  sender: string | null;
  subject: string;
  message: string;
  /** YYYY-MM-DD. */
  receivedOn: string;
}

export interface CaseEvent {
  at: string;
  actor: string;
  action: 'opened' | 'changed' | 'note' | 'opted-out' | 'removed' | 'signature-checked';
  text: string;
  /** What a reply may say of it. */
  forReply?: string;
}

export interface CaseSummary extends Omit<CaseDraft, 'message'> {
  id: number;
  state: CaseState;
  dueOn: string;
  isOverdue: boolean;
}

export interface Case extends CaseSummary {
  message: string;
  history: CaseEvent[];
}

export interface ReplyDraft {
  to: string | null;
  subject: string;
  body: string;
}

export interface CaseFile extends Case {
  /** The named domains that the sender's address does not belong to. */
  strangers: string[];
  /** The named domains that the opt-out list does not cover. */
  notOptedOut: string[];
  reply: ReplyDraft;
}

export function mailtoOf({ to, subject, body }: ReplyDraft): string {
  const encoded = (text: string): string =>
    encodeURIComponent(text.replace(/\p{Cs}/gu, '').replace(/\r?\n/g, '\r\n'));
  return `mailto:${encoded(to ?? '').replace('%40', '@')}?subject=${encoded(subject)}&body=${encoded(body)}`;
}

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

/** The census signs its requests with the first. Governed visits sign theirs with the second, and AgentID tokens with the third. */
export const KEY_PURPOSES = ['census', 'agent', 'agent-id'] as const;
export type KeyPurpose = (typeof KEY_PURPOSES)[number];

export interface KeyInfo {
  id: string;
  purpose: KeyPurpose;
  source: 'file' | 'command';
  createdAt: string;
  retiredAt: string | null;
  isPublished: boolean;
}

export interface BackupInfo {
  path: string;
  bytes: number;
  createdAt: string;
}

export interface RestoreReport {
  /** The state before the restore. */
  safetyBackup: string;
  crawls: number;
  cardsKeptRemoved: number;
  optOutsAdded: number;
  notes: string[];
}
