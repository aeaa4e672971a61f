// The words for a look-up, a case and a removal, for the console and the terminal alike.
import { formatCount, formatDate, formatTime, plural } from '../basics/format';
import type { SavedProbe } from '../probes/trace';
import { CASE_KIND_LABELS, type CaseFile } from './cases';
import type { Erased, HeldCard, HeldVisit, Holdings, Lookup, Receipt, RemovalPreview } from './desk';
import { describeCover, isNetworkName } from './opt-outs';

/** One line of a value. The console can open its `subject`, and a terminal prints only the words. */
export interface FactLine {
  subject?: { name: string } & (
    { kind: 'card'; card: HeldCard } | { kind: 'probe' | 'visit' | 'case'; id: number }
  );
  text: string;
}

/** One without lines is shown as "None". */
export type Fact = readonly [label: string, lines: readonly FactLine[]];

const said = (...texts: string[]): FactLine[] => texts.map((text) => ({ text }));

const cardLine = (card: HeldCard): FactLine => ({
  subject: { kind: 'card', card, name: card.name ?? 'Unnamed agent' },
  text: `${card.domain}, crawl ${card.crawlId}, ${formatDate(card.fetchedAt)}`,
});

const probeLine = ({ id, domain, savedAt }: SavedProbe): FactLine => ({
  subject: { kind: 'probe', id, name: domain },
  text: formatTime(savedAt),
});

const visitLine = ({ id, host, requests }: HeldVisit): FactLine => ({
  subject: { kind: 'visit', id, name: `Visit ${id}` },
  text: `${plural(requests, 'audit entry', 'audit entries')} for ${host}`,
});

function holdingFacts({ cards, visits, probes }: Holdings): Fact[] {
  return [
    ['Cards', cards.map(cardLine)],
    ['Visits', visits.map(visitLine)],
    ['Saved probes', probes.map(probeLine)],
  ];
}

export function lookUpFacts(lookup: Lookup): Fact[] {
  const { name, optOut, ranks, cases, sharedSite, mentions } = lookup;
  const optedOut = optOut
    ? `Opted out since ${optOut.requestedOn}${optOut.reason && ` (${optOut.reason})`}. The entry covers ${describeCover(optOut)}.`
    : 'Not opted out';
  const listings = ranks.map(
    ({ list, rank, name: form }) =>
      `No. ${formatCount(rank)} in ${list}${form === name ? '' : `, as ${form}`}`,
  );
  const caseLines = cases.map(({ id, kind, state }): FactLine => ({
    subject: { kind: 'case', id, name: `Case ${id}` },
    text: `${CASE_KIND_LABELS[kind]}, ${state}`,
  }));
  const facts: Fact[] = sharedSite ? [] : [['Opt-out', said(optedOut)]];
  if (!sharedSite && !isNetworkName(name))
    facts.push(
      ['Rank', ranks.length > 0 ? said(...listings) : said('In no stored list')],
      ...holdingFacts(lookup),
    );
  if (mentions)
    facts.push(['The address is in', [...mentions.cards.map(cardLine), ...mentions.probes.map(probeLine)]]);
  return [...facts, ['Cases', caseLines]];
}

export function removalFacts(preview: RemovalPreview): Fact[] {
  const { length } = preview.backups;
  return [
    ...holdingFacts(preview),
    ['Also erased from', said(`The database files${length > 0 ? `, and ${plural(length, 'backup')}` : ''}`)],
    ['Crawl totals', said('They do not change')],
  ];
}

export function caseFacts({ sender, subject, receivedOn, dueOn, isOverdue }: CaseFile): Fact[] {
  const values = {
    From: sender,
    Subject: subject,
    Received: receivedOn,
    Due: isOverdue ? `${dueOn} (overdue)` : dueOn,
  };
  return Object.entries(values).flatMap(([label, value]) => (value ? [[label, said(value)] as const] : []));
}

function describeAwaited(machines: readonly string[]): string {
  return `Not yet confirmed on ${machines.join(', ')}. Send them a team sync file, and import the one that they send back.`;
}

/** What a look-up must say beside the cards that it found. */
export function holdingsNote(lookup: Lookup): string | null {
  const { name, cards, isRemovalUnfinished, removal, hasCrawls, sharedSite } = lookup;
  if (sharedSite) return sharedSite;
  if (isNetworkName(name))
    return 'A crawl stores no IP addresses, so Canvass cannot tell which sites are in this network.';
  if (isRemovalUnfinished)
    return 'A removal that covers this name is not finished, so a backup or the database files may still hold its content. Repeat the removal to finish it, or to see what is preventing it.';
  if (removal)
    return `${removal.name} was removed on ${removal.on}.${removal.awaits.length > 0 ? ` ${describeAwaited(removal.awaits)}` : ''}`;
  if (!hasCrawls) return 'This data folder holds no crawl. If you crawl in another, look the name up there.';
  return cards.length > 0
    ? null
    : 'No result is stored for a domain without a card. A crawl keeps only totals, so there is no record of whether or how it answered.';
}

export function describeRemoved({ cards, probes, auditEntries }: Erased): string {
  return `${plural(cards, 'stored card')}, ${plural(probes, 'saved probe')} and ${plural(auditEntries, 'audit entry', 'audit entries')}`;
}

export function receiptLines({ name, at, removed, optOut, remains, problems, awaits }: Receipt): string[] {
  return [
    `Removal of ${name}, ${formatTime(at)}`,
    `Removed: ${describeRemoved(removed)}.`,
    problems.length > 0
      ? 'The removal is NOT complete:'
      : `Cleared from: every crawl, the database files and ${plural(removed.backups, 'backup')} in the data folder.`,
    ...problems.map((problem) => `  - ${problem}`),
    'Totals are unchanged: each card is still counted, without its domain or any of its text.',
    optOut
      ? `Opted out: ${describeCover(optOut)}.`
      : 'Not opted out: a later crawl may store its card again.',
    ...(remains.length > 0
      ? ['The name remains in:', ...remains.map((place) => `  - ${place}`)]
      : [`The name remains nowhere${removed.backups > 0 ? ' outside the backups' : ''}.`]),
    ...(removed.backups > 0
      ? ['Each backup keeps its own cases, opt-outs, settings and domain lists, which may have the name.']
      : []),
    'Exports, and backups kept outside the data folder, were not changed.',
    ...(awaits.length > 0 ? [describeAwaited(awaits)] : []),
  ];
}
