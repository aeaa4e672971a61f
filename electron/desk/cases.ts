import type { CaseChange } from '../../shared/api/desk';
import { addBusinessDays, notADay, isDay, today } from '../../shared/basics/days';
import { badInput, unavailable } from '../../shared/basics/errors';
import { quote, formatCount, plural } from '../../shared/basics/format';
import {
  MAX_CASE_DOMAINS,
  CASE_KIND_LABELS,
  type Case,
  type CaseProposal,
  type EmailText,
  type EmailReading,
  type CaseDraft,
  type CaseFile,
} from '../../shared/desk/cases';
import { holdsAny } from '../../shared/desk/desk';
import { isNetworkName, exactEntry } from '../../shared/desk/opt-outs';
import type { ProbeResult } from '../../shared/probes/trace';
import { stepLines, verdictOf } from '../../shared/probes/verdict';
import { CaseStore, type CaseFacts } from '../store/case-store';
import type { Database } from '../store/sqlite';
import { readCandidates } from './candidates';
import { isUnder } from './records';
import { draftReply } from './replies';
import type { ReplySources } from './reply-facts';
import { strangersTo, isOwnAddress } from './senders';
import { requireSiteOrNetworks } from './typed-names';

const BUSINESS_DAYS_TO_ANSWER = 5;

export interface CasesParts extends ReplySources {
  db: Database;
  probe: (domain: string) => Promise<ProbeResult>;
  actor: () => string;
}

export class Cases extends CaseStore {
  constructor(private readonly parts: CasesParts) {
    super(parts.db, parts.actor);
  }

  async propose(source: Uint8Array): Promise<CaseProposal> {
    // Loaded on demand, so that a crawl does not wait for the parsers of MIME, HTML and dates.
    const { readEmail } = await import('./mail/read-email');
    const identity = this.parts.identities.get();
    const email = await readEmail(source, (address) => isOwnAddress(address, identity));
    return { ...email, kind: 'unsorted', domains: this.read(email).selected };
  }

  read(email: EmailText): EmailReading {
    const { identities, records } = this.parts;
    return readCandidates(email, identities.get(), records.describer());
  }

  open(draft: CaseDraft): number {
    const facts = checked(draft, { kind: 'unsorted', domains: [], sender: null, receivedOn: today() });
    const text = `Opened as: ${CASE_KIND_LABELS[facts.kind]}`;
    const id = this.create({ ...draft, ...facts }, { action: 'opened', text });
    this.renewOptOuts(facts);
    return id;
  }

  async get(id: number): Promise<CaseFile> {
    const found = this.stored(id);
    const reply = await draftReply(found, this.parts);
    return {
      ...found,
      strangers: strangersTo(found.sender, found.domains),
      notOptedOut: this.notOptedOut(found),
      candidates: this.read(found).candidates,
      unfinished: this.describeUnfinished(found),
      reply,
    };
  }

  /** The case as it would be passes the same checks as a new one. */
  change(id: number, { withoutOptOut, withoutRemoval, ...change }: CaseChange): void {
    const before = this.stored(id);
    const after = checked(change, before);
    const { kind, domains, sender, receivedOn } = after;
    const { state = before.state } = change;
    const unfinished =
      state === 'closed' && before.state !== 'closed' && this.describeUnfinished({ ...before, ...after });
    const isRemoval = kind === 'removal';
    if (unfinished && !(isRemoval ? withoutRemoval : withoutOptOut))
      throw badInput(
        `${unfinished} The case was not changed.`,
        `${isRemoval ? `Remove with "canvass remove NAME --case ${id} --yes", or add --without-removal` : `Opt out with "canvass case optout ${id}", or add --without-opt-out`}.`,
      );
    const hasOtherDomains = domains.join() !== before.domains.join();
    const parts = [
      state !== before.state && `State: ${state}${unfinished ? `, without the ${kind}` : ''}`,
      kind !== before.kind && `Kind: ${CASE_KIND_LABELS[kind]}`,
      hasOtherDomains && `Domains: ${domains.join(', ') || 'none'}`,
      sender !== before.sender && `Reply to: ${sender ?? 'nobody'}`,
      receivedOn !== before.receivedOn && `Received: ${receivedOn}`,
    ].filter(Boolean);
    if (parts.length > 0) this.record(id, { action: 'changed', text: parts.join('; ') }, { ...after, state });
    if (kind !== before.kind || hasOtherDomains) this.renewOptOuts(after);
  }

  addNote(id: number, text: string): void {
    if (text.trim() === '') throw badInput('The note is empty.');
    this.record(id, { action: 'note', text: text.trim() });
  }

  /** Opts out every domain and network of the case. */
  optOut(id: number): void {
    const found = this.withDomains(id);
    const notOptedOut = this.notOptedOut(found);
    this.parts.optOuts.renew(found.domains);
    if (notOptedOut.length === 0) return;
    this.parts.optOuts.add(
      notOptedOut.map((name) => ({
        entry: exactEntry(name),
        reason: `Case ${id}`,
        requestedOn: found.receivedOn,
      })),
    );
    this.record(id, { action: 'opted-out', text: `Opted out ${notOptedOut.join(', ')}` });
  }

  /** Probes one domain of the case, or else each in turn, and keeps the verdicts for the reply. */
  async probe(id: number, only?: string): Promise<void> {
    const names = only ? [only] : this.withDomains(id).domains.filter((name) => !isNetworkName(name));
    if (names.length === 0) throw badInput(`Case ${id} names only networks, and a probe needs a domain.`);
    for (const name of names) {
      const result = await this.parts.probe(name);
      const verdict = verdictOf(result);
      if (result.outcome === null) throw unavailable(verdict.sentence);
      const forReply = [`On ${today()} we checked again. ${verdict.sentence}`, ...stepLines(verdict)].join(
        '\n',
      );
      this.record(id, { action: 'probed', name, text: `Probed: ${verdict.sentence}`, forReply });
    }
  }

  private withDomains(id: number): Case {
    const found = this.stored(id);
    if (found.domains.length > 0) return found;
    throw badInput(`Case ${id} has no domain yet.`, `Choose one with "canvass case set ${id} --domains".`);
  }

  private notOptedOut({ domains }: CaseFacts): string[] {
    return domains.filter((domain) => !this.parts.optOuts.covering(domain));
  }

  /** Why a case should not be closed yet, or null. An earlier removal does not answer a new request. */
  private describeUnfinished(theCase: Case): string | null {
    const { kind, domains, history } = theCase;
    if (kind !== 'opt-out' && kind !== 'removal') return null;
    const [what, done] = kind === 'removal' ? ['a removal', 'removed'] : ['an opt-out', 'opted out'];
    if (domains.length === 0) return `This is ${what} case with no domain, so nothing is ${done}.`;
    const isRemoved = (domain: string): boolean =>
      history.some(({ action, name }) => action === 'removed' && name && isUnder(name)(domain)) &&
      !holdsAny(this.parts.records.holdings(domain));
    const [first, ...others] =
      kind === 'removal'
        ? domains.filter((name) => !isNetworkName(name) && !isRemoved(name))
        : this.notOptedOut(theCase);
    const more = others.length > 0 ? ` and ${plural(others.length, 'other')} are` : ' is';
    return first ? `This is ${what} case, and ${first}${more} not ${done}.` : null;
  }

  private renewOptOuts({ kind, domains }: CaseFacts): void {
    if (kind === 'opt-out' || kind === 'removal') this.parts.optOuts.renew(domains);
  }
}

function checkedSender(typed: string | null): string | null {
  const sender = typed?.replace(/^[^<]*<(.*)>\s*$/, '$1').trim() || null;
  if (sender === null || /^[^\s@]+@[^\s@]+$/.test(sender)) return sender;
  throw badInput(`${quote(sender)} is not an email address.`);
}

/** What was typed is checked, and the rest stays as it was. */
function checked(typed: CaseChange, before: Omit<CaseFacts, 'dueOn'>): CaseFacts {
  const { kind = before.kind, receivedOn = before.receivedOn } = typed;
  const domains = typed.domains ? [...new Set(typed.domains.flatMap(requireSiteOrNetworks))] : before.domains;
  if (domains.length > MAX_CASE_DOMAINS)
    throw badInput(`A case can have up to ${formatCount(MAX_CASE_DOMAINS)} domains.`);
  const sender = typed.sender === undefined ? before.sender : checkedSender(typed.sender);
  if (!isDay(receivedOn)) throw badInput(notADay(receivedOn));
  if (receivedOn !== before.receivedOn && receivedOn > today())
    throw badInput(`${receivedOn} is in the future, so the email cannot have been received then.`);
  return { kind, domains, sender, receivedOn, dueOn: addBusinessDays(receivedOn, BUSINESS_DAYS_TO_ANSWER) };
}
