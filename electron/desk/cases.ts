import {
  CASE_KIND_LABELS,
  type Case,
  type CaseDraft,
  type CaseEvent,
  type CaseFile,
  type CaseSummary,
} from '../../shared/cases';
import { addBusinessDays, isDay, notADay } from '../../shared/days';
import { Problem } from '../../shared/errors';
import type { Identities } from '../identity/identities';
import type { CaseStore } from '../store/case-store';
import type { Records } from './records';
import type { OptOuts } from './opt-outs';
import { draftReply } from './replies';
import { strangersTo } from './senders';
import { requireName } from './typed-names';

const BUSINESS_DAYS_TO_ANSWER = 5;

export type CaseChange = Partial<Pick<Case, 'kind' | 'state' | 'domains'>>;

export class Cases {
  constructor(
    private readonly store: CaseStore,
    private readonly optOuts: OptOuts,
    private readonly records: Records,
    private readonly identities: Identities,
    private readonly actor: () => string,
  ) {}

  async propose(email: Uint8Array): Promise<CaseDraft> {
    // Loaded on demand, so that a crawl does not wait for the parsers of MIME and HTML.
    const { readEmail } = await import('./read-email');
    const identity = this.identities.get();
    const ownHosts = identity
      ? [identity.policyUrl, identity.signatureAgent].map((url) => new URL(url).hostname)
      : [];
    return readEmail(email, {
      ownHosts,
      isStored: (name) =>
        this.optOuts.entryFor(name) !== null || this.records.holdings(name).cards.length > 0,
    });
  }

  open(draft: CaseDraft): number {
    if (!isDay(draft.receivedOn)) throw new Problem('bad-input', notADay(draft.receivedOn));
    const opened = this.event({ action: 'opened', text: `Opened as: ${CASE_KIND_LABELS[draft.kind]}` });
    return this.store.create(
      { ...draft, domains: namesIn(draft.domains) },
      addBusinessDays(draft.receivedOn, BUSINESS_DAYS_TO_ANSWER),
      opened,
    );
  }

  all(): CaseSummary[] {
    return this.store.all();
  }

  get(id: number): CaseFile {
    const found = this.store.get(id);
    if (!found) throw new Problem('not-found', `There is no case ${id}.`);
    const standings = found.domains.map((domain) => ({
      domain,
      optOut: this.optOuts.covering(domain),
      held: this.records.holdings(domain),
    }));
    return {
      ...found,
      strangers: strangersTo(found.sender, found.domains),
      notOptedOut: standings.filter(({ optOut }) => !optOut).map(({ domain }) => domain),
      reply: draftReply(found, standings, this.identities.get()),
    };
  }

  change(id: number, { kind, state, domains: typed }: CaseChange): void {
    const domains = typed && namesIn(typed);
    const parts = [
      state && `State: ${state}`,
      kind && `Kind: ${CASE_KIND_LABELS[kind]}`,
      domains && `Domains: ${domains.join(', ') || 'none'}`,
    ].filter(Boolean);
    if (parts.length > 0)
      this.store.record(this.get(id).id, this.event({ action: 'changed', text: parts.join('; ') }), {
        kind,
        state,
        domains,
      });
  }

  addNote(id: number, text: string): void {
    if (text.trim() === '') throw new Problem('bad-input', 'The note is empty.');
    this.record(id, { action: 'note', text: text.trim() });
  }

  /** Opts out every domain of the case. */
  optOut(id: number): void {
    const { notOptedOut, receivedOn } = this.get(id);
    if (notOptedOut.length === 0) return;
    this.optOuts.add(
      notOptedOut.map((name) => ({ entry: `www.${name}`, reason: `Case ${id}`, requestedOn: receivedOn })),
    );
    this.record(id, { action: 'opted-out', text: `Opted out ${notOptedOut.join(', ')}` });
  }

  record(id: number, event: Omit<CaseEvent, 'at' | 'actor'>): void {
    this.store.record(this.get(id).id, this.event(event));
  }

  private event(event: Omit<CaseEvent, 'at' | 'actor'>): CaseEvent {
    return { ...event, at: new Date().toISOString(), actor: this.actor() };
  }
}

function namesIn(typed: readonly string[]): string[] {
  return [...new Set(typed.map(requireName))];
}
