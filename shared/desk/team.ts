import { plural } from '../basics/format';
import type { Holdings, Receipt } from './desk';
import type { OptOut } from './opt-outs';
import { describeRemoved } from './descriptions';
import { sum } from '../basics/collections';

export const MAX_SYNC_FILE_BYTES = 200 * 1024 * 1024;

export interface Colleague {
  uid: string;
  /** It is no longer waited for. */
  isRetired: boolean;
  name: string;
  /** Of the latest of its team sync files that has reached this machine, directly or through another. */
  exportedAt: string;
  keys: number;
  /** How many of the removals known here it has yet to confirm. */
  unconfirmedRemovals: number;
}

export interface TeamView {
  name: string;
  exportedAt: string | null;
  /** The operator has said that there is no other machine. */
  isOnly: boolean;
  colleagues: Colleague[];
}

/** What importing a team sync file does, or would do. */
export interface SyncImport {
  from: string;
  exportedAt: string;
  optOuts: { added: OptOut[]; changed: OptOut[]; lifted: OptOut[] };
  /** The removals that are new here, and what is held under those that cover something. */
  removals: { count: number; held: Holdings[] };
  keys: { machine: string; id: string }[];
  /** The machines that are no longer waited for. */
  retired: string[];
  /** Removals that another machine is now known to have applied. */
  confirmations: number;
  /** For each removal whose name is known here. None in a preview. */
  receipts: Receipt[];
  /** What a removal could not clear. */
  problems: string[];
  /** Why it must be confirmed before it is imported, or null. */
  doubt: string | null;
}

export const ONLY_MACHINE =
  'Replies then speak for your whole operation from this data folder alone, and a signature with an unknown key is "Not ours". Exporting or importing a team sync file undoes this.';

export const RETIRING =
  'Replies will no longer wait for it to confirm removals and opt-outs, so make sure that its data folder and backups have been deleted. Its public keys stay known. A newer team sync file from it brings it back.';

const MOST_NAMED = 10;

function named(names: readonly string[]): string {
  const more = names.length - MOST_NAMED;
  return names.slice(0, MOST_NAMED).join(', ') + (more > 0 ? ` and ${plural(more, 'other')}` : '');
}

export function importFacts({
  optOuts,
  removals,
  keys,
  confirmations,
  retired,
}: SyncImport): [string, string][] {
  const idle = removals.count - removals.held.length;
  const facts: [string, string][] = [
    ['Opt out', named(optOuts.added.map(({ name }) => name))],
    ['Update the opt-out', named(optOuts.changed.map(({ name }) => name))],
    ['Delete the opt-out', named(optOuts.lifted.map(({ name }) => name))],
    ...removals.held.map(({ name, cards, probes, visits }): [string, string] => [
      'Remove permanently',
      `${name}: ${describeRemoved({ cards: cards.length, probes: probes.length, auditEntries: sum(visits, ({ requests }) => requests) })}`,
    ]),
    [
      'Also apply',
      idle > 0 ? `${plural(idle, 'removal')} of names that have no card, probe or visit here` : '',
    ],
    ['Add public keys', named(keys.map(({ machine, id }) => `${id.slice(0, 8)}… of ${machine}`))],
    ['Retire', named(retired)],
    ['Note', confirmations > 0 ? `${plural(confirmations, 'removal')} applied on another machine` : ''],
  ];
  const given = facts.filter(([, value]) => value !== '');
  return given.length > 0
    ? given
    : [['Changes', 'None. This machine already has its opt-outs, removals and keys']];
}
