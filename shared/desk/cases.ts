/** The last four are the feedback categories of the browser-agent etiquette. */
export const CASE_KIND_LABELS = {
  'opt-out': 'Opt-out',
  removal: 'Removal',
  'rate-limit': 'Rate-limit complaint',
  'content-licence': 'Content licence',
  'action-misuse': 'Action misuse',
  'identity-spoofing': 'Identity spoofing',
};
export type CaseKind = keyof typeof CASE_KIND_LABELS;
export const CASE_KINDS = Object.keys(CASE_KIND_LABELS) as CaseKind[];

export const CASE_STATE_LABELS = { open: 'Open', waiting: 'Waiting', closed: 'Closed' };
export type CaseState = keyof typeof CASE_STATE_LABELS;
export const CASE_STATES = Object.keys(CASE_STATE_LABELS) as CaseState[];

export const SIGNATURE_VERDICTS = {
  ours: 'Ours',
  replayed: 'Ours, but replayed',
  'not-ours': 'Not ours',
  'cannot-tell': 'Cannot tell',
} as const;

export const MAX_EMAIL_BYTES = 25 * 1024 * 1024;
export const MAX_CASE_DOMAINS = 1_000;
export const PARTLY_READ = 'The email is too long to be read whole. Look in the original for more domains.';

export interface CaseDraft {
  kind: CaseKind;
  domains: string[];
  sender: string | null;
  subject: string;
  message: string;
  /** YYYY-MM-DD. */
  receivedOn: string;
}

export interface ProposedName {
  name: string;
  /** The words of the email that it came from. */
  words: string;
  isSure: boolean;
}

/** A case as an email suggests it, for a person to confirm. Its `domains` are the sure names. */
export interface CaseProposal extends CaseDraft {
  names: ProposedName[];
  /** Null if no words said which kind it is. */
  kindWords: string | null;
  /** False if the email had no date that could be read, so that today's stands in. */
  isDated: boolean;
  /** True if it has more text or more domains than are read. */
  isPartial: boolean;
  strangers: string[];
}

export interface CaseEvent {
  at: string;
  actor: string;
  action: 'opened' | 'changed' | 'note' | 'opted-out' | 'removed' | 'signature-checked';
  text: string;
  /** The name that was removed. A reply says how that stands at the time. */
  name?: string;
  /** The result of a signature check, and how a reply states it. */
  verdict?: keyof typeof SIGNATURE_VERDICTS;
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
