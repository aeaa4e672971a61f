// The labels and values of a look-up, a case and a removal's preview, for the console and the terminal alike.
import { formatCount, formatDate, formatTime, plural } from '../basics/format';
import { CASE_KIND_LABELS, type CaseFile } from './cases';
import type { HeldCard, Holdings, Lookup, RemovalPreview } from './desk';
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

function heldLines({
  cards,
  probes,
}: Pick<Holdings, 'cards' | 'probes'>): [cards: FactLine[], probes: FactLine[]] {
  return [
    cards.map((card) => ({
      subject: { kind: 'card', card, name: card.name ?? 'Unnamed agent' },
      text: `${card.domain}, crawl ${card.crawlId}, ${formatDate(card.fetchedAt)}`,
    })),
    probes.map(({ id, domain, savedAt }) => ({
      subject: { kind: 'probe', id, name: domain },
      text: formatTime(savedAt),
    })),
  ];
}

function holdingFacts(held: Holdings): Fact[] {
  const [cards, probes] = heldLines(held);
  const visits = held.visits.map(({ id, host, requests }): FactLine => ({
    subject: { kind: 'visit', id, name: `Visit ${id}` },
    text: `${plural(requests, 'audit entry', 'audit entries')} for ${host}`,
  }));
  return [
    ['Cards', cards],
    ['Visits', visits],
    ['Saved probes', probes],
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
  if (mentions) facts.push(['The address is in', heldLines(mentions).flat()]);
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
