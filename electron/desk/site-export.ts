import type { Lookup } from '../../shared/desk/desk';
import { hostOfUrl } from '../store/visit-redaction';
import type { RecordsParts } from './records';

const ABOUT =
  'What one data folder of a census of public A2A Agent Cards holds for this name. Cases are listed without their emails and notes, and visits without query strings and approvals, because those can hold data about other people.';

/** All that a look-up found, with its content, as one JSON file for the site's owner. */
export function exportOf(
  lookup: Lookup,
  { cards, probes, visits, optOuts }: Pick<RecordsParts, 'cards' | 'probes' | 'visits' | 'optOuts'>,
): string {
  const { name, optOut, ranks, cases, removal, mentions } = lookup;
  const idsOf = (rows: readonly { id: number }[]): number[] => [...new Set(rows.map(({ id }) => id))];
  const requests = lookup.visits.flatMap(({ id, host }) =>
    (visits.get(id)?.chain ?? []).flatMap(({ entry }) => {
      if (!entry || hostOfUrl(entry.url) !== host) return [];
      const { timestamp, method, url, status, bytes, result, note } = entry;
      return [{ timestamp, method, url: url.split('?')[0], status, bytes, result, note }];
    }),
  );
  const content = {
    about: ABOUT,
    name,
    emailAddress: mentions?.address,
    createdAt: new Date().toISOString(),
    // Its reason is the staff's own note.
    optOut: optOut && { name: optOut.name, scope: optOut.scope, requestedOn: optOut.requestedOn },
    optOutHistory: optOuts
      .history()
      .filter((event) => event.name === (optOut?.name ?? name))
      .map(({ at, action, name: entry }) => ({ at, action, name: entry })),
    removedOn: removal?.on ?? null,
    lists: ranks.map(({ list, name: listedAs, rank }) => ({ list, listedAs, rank })),
    cards: idsOf([...lookup.cards, ...(mentions?.cards ?? [])]).map((id) => ({
      ...cards.get(id),
      text: cards.body(id),
    })),
    savedProbes: idsOf([...lookup.probes, ...(mentions?.probes ?? [])]).map((id) => probes.get(id)),
    browserRequests: requests,
    cases: cases.map(({ id, kind, state, receivedOn }) => ({ id, kind, state, receivedOn })),
  };
  return `${JSON.stringify(content, null, 2)}\n`;
}
