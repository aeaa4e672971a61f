import {
  CASE_KIND_LABELS,
  type Case,
  type CaseDraft,
  type CaseEvent,
  type CaseFile,
  type CaseProposal,
  type CaseSummary,
} from '../../shared/desk/cases';
import { addBusinessDays, isDay, notADay } from '../../shared/basics/days';
import { Problem } from '../../shared/basics/errors';
import type { Identities } from '../identity/identities';
import type { CaseStore } from '../store/case-store';
import type { Records } from './records';
import type { OptOuts } from './opt-outs';
import { draftReply, type Standing } from './replies';
import { strangersTo } from './senders';
import type { Team } from './team';
import { requireSite } from './typed-names';

const BUSINESS_DAYS_TO_ANSWER = 5;

export type CaseChange = Partial<Pick<Case, 'kind' | 'state' | 'domains' | 'sender' | 'receivedOn'>>;

export interface CasesParts {
  store: CaseStore;
  optOuts: OptOuts;
  records: Records;
  team: Team;
  identities: Identities;
  actor: () => string;
}

export class Cases {
  constructor(private readonly parts: CasesParts) {}

  async propose(email: Uint8Array): Promise<CaseProposal> {
    const { identities, optOuts, records } = this.parts;
    // Loaded on demand, so that a crawl does not wait for the parsers of MIME, HTML and dates.
    const { readEmail } = await import('./mail/read-email');
    const identity = identities.get();
    const proposal = await readEmail(email, {
      ownHosts: identity
        ? [identity.policyUrl, identity.signatureAgent].map((url) => new URL(url).hostname)
        : [],
      ownAddress: identity?.contact,
      isStored: (name) => optOuts.entryFor(name) !== null || records.holdings(name).cards.length > 0,
    });
    return {
      ...proposal,
      strangers: strangersTo(
        proposal.sender,
        proposal.names.map(({ name }) => name),
      ),
    };
  }

  open(draft: CaseDraft): number {
    const opened = this.event({ action: 'opened', text: `Opened as: ${CASE_KIND_LABELS[draft.kind]}` });
    const domains = namesIn(draft.domains);
    const id = this.parts.store.create({ ...draft, domains }, dueAfter(draft.receivedOn), opened);
    if (draft.kind === 'opt-out' || draft.kind === 'removal') this.parts.optOuts.renew(domains);
    return id;
  }

  all(): CaseSummary[] {
    return this.parts.store.all();
  }

  get(id: number): CaseFile {
    const found = this.parts.store.get(id);
    if (!found) throw new Problem('not-found', `There is no case ${id}.`);
    const { team, identities } = this.parts;
    const standings = found.domains.map((domain) => this.standingOf(domain));
    const removals = found.history.flatMap(({ name }) => (name ? this.standingOf(name) : []));
    return {
      ...found,
      strangers: strangersTo(found.sender, found.domains),
      notOptedOut: standings.filter(({ optOut }) => !optOut).map(({ domain }) => domain),
      reply: draftReply(found, { standings, removals, reach: team.reach(), identity: identities.get() }),
    };
  }

  change(id: number, { kind, state, domains: typed, sender, receivedOn }: CaseChange): void {
    const domains = typed && namesIn(typed);
    const parts = [
      state && `State: ${state}`,
      kind && `Kind: ${CASE_KIND_LABELS[kind]}`,
      domains && `Domains: ${domains.join(', ') || 'none'}`,
      sender && `Reply to: ${sender}`,
      receivedOn && `Received: ${receivedOn}`,
    ].filter(Boolean);
    if (parts.length > 0)
      this.parts.store.record(this.get(id).id, this.event({ action: 'changed', text: parts.join('; ') }), {
        kind,
        state,
        domains,
        ...(sender && { sender }),
        ...(receivedOn && { receivedOn, dueOn: dueAfter(receivedOn) }),
      });
  }

  addNote(id: number, text: string): void {
    if (text.trim() === '') throw new Problem('bad-input', 'The note is empty.');
    this.record(id, { action: 'note', text: text.trim() });
  }

  /** Opts out every domain of the case. */
  optOut(id: number): void {
    const { domains, notOptedOut, receivedOn } = this.get(id);
    this.parts.optOuts.renew(domains);
    if (notOptedOut.length === 0) return;
    this.parts.optOuts.add(
      notOptedOut.map((name) => ({ entry: `www.${name}`, reason: `Case ${id}`, requestedOn: receivedOn })),
    );
    this.record(id, { action: 'opted-out', text: `Opted out ${notOptedOut.join(', ')}` });
  }

  record(id: number, event: Omit<CaseEvent, 'at' | 'actor'>): void {
    this.parts.store.record(this.get(id).id, this.event(event));
  }

  private standingOf(domain: string): Standing {
    const { optOuts, records, team } = this.parts;
    const optOut = optOuts.covering(domain);
    return {
      domain,
      optOut,
      lackingOptOut: optOut ? team.lacking(optOut) : 0,
      held: records.holdings(domain),
      removal: team.removalOf(domain),
    };
  }

  private event(event: Omit<CaseEvent, 'at' | 'actor'>): CaseEvent {
    return { ...event, at: new Date().toISOString(), actor: this.parts.actor() };
  }
}

function dueAfter(receivedOn: string): string {
  if (!isDay(receivedOn)) throw new Problem('bad-input', notADay(receivedOn));
  return addBusinessDays(receivedOn, BUSINESS_DAYS_TO_ANSWER);
}

function namesIn(typed: readonly string[]): string[] {
  return [...new Set(typed.map(requireSite))];
}
