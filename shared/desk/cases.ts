import type { ActivityQuestion } from './activity';

/** A case is unsorted until a person chooses. The last four are the feedback categories of the browser-agent etiquette. */
export const CASE_KIND_LABELS = {
  unsorted: 'Unsorted',
  'opt-out': 'Opt-out',
  removal: 'Removal',
  access: 'Copy of their data',
  recheck: 'Check again',
  'abuse-report': 'Abuse ticket',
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
  /** Domains and networks. */
  domains: string[];
  sender: string | null;
  subject: string;
  message: string;
  /** YYYY-MM-DD. */
  receivedOn: string;
}

export type EmailText = Pick<CaseDraft, 'subject' | 'message' | 'sender'>;

/** A domain or a network that an email may be about. */
export interface Candidate {
  domain: string;
  /** Those around its first mention. */
  words: string;
  /** What this machine holds for it, in a few words. */
  held: string | null;
  /** Why it is unlikely to be the sender's. */
  caution: string | null;
  /** Whether the sender's address is at another domain. */
  isStranger: boolean;
}

export interface EmailReading {
  /** The subject and the message, with link wrappers undone. A part that names a candidate has its `domain`. */
  parts: { text: string; domain?: string }[];
  candidates: Candidate[];
  selected: string[];
  /** True if there are more candidates than a case can have. */
  hasMore: boolean;
}

/** All that can be said of an email before a person has read it. */
export interface CaseProposal extends CaseDraft {
  /** False if the email had no date that could be read, so that today's stands in. */
  isDated: boolean;
  /** True if it has more text than is kept. */
  isPartial: boolean;
}

export interface CaseEvent {
  at: string;
  actor: string;
  action:
    'opened' | 'changed' | 'note' | 'opted-out' | 'removed' | 'signature-checked' | 'probed' | 'exported';
  text: string;
  /** The name that was removed, probed or exported. */
  name?: string;
  /** The ID of a removal that was made here while the case was open. A reply says how that stands at the time. */
  removal?: string;
  verdict?: keyof typeof SIGNATURE_VERDICTS;
  /** How a reply states the result of a signature check or a probe. */
  forReply?: string;
  /** For a check of a time. A reply answers it from what is known when the reply is drafted. */
  question?: ActivityQuestion;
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
  editedReply: EditedReply | null;
}

export interface EditedReply {
  /** The draft that was edited. If the draft differs now, the facts have changed. */
  of: string;
  body: string;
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
  candidates: Candidate[];
  /** Why it should not be closed yet, or null. */
  unfinished: string | null;
  reply: ReplyDraft;
}

export function mailtoOf({ to, subject, body }: ReplyDraft): string {
  const encoded = (text: string): string =>
    encodeURIComponent(text.replace(/\p{Cs}/gu, '').replace(/\r?\n/g, '\r\n'));
  return `mailto:${encoded(to ?? '').replace('%40', '@')}?subject=${encoded(subject)}&body=${encoded(body)}`;
}
