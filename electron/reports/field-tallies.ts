import { getOrInsert } from '../../shared/basics/collections';
import { FACTS } from '../../shared/cards/cards';
import { CORE_BINDINGS } from '../../shared/cards/vocabulary';
import type { FieldChange, FieldTally } from '../../shared/reports/comparison';
import { CARD_FIELDS, type FieldType } from '../cards/schema';
import type { KeyPath } from './json-diff';

/** How changes are put into words. */
export interface Wording {
  field: (keys: KeyPath) => string;
  /** Undefined for a value that is withheld. */
  value: (json: string | null, keys: KeyPath) => string | null | undefined;
  /** Changes are listed one by one until they come to so many characters. The rest are only counted. */
  listingRoom: number;
}

const fieldName = (keys: KeyPath): string =>
  keys.map((key, depth) => (key === null ? '[]' : `${depth > 0 ? '.' : ''}${key.slice(0, 60)}`)).join('');

function keysIn(type: FieldType): string[] {
  if (type.type === 'object')
    return Object.entries(type.fields).flatMap(([key, field]) => [key, ...keysIn(field)]);
  return 'of' in type ? keysIn(type.of) : [];
}

const KNOWN_KEYS = new Set([
  'served',
  ...FACTS.map(({ key }) => key),
  ...Object.values(CARD_FIELDS).flatMap((fields) => keysIn({ type: 'object', fields })),
]);
const KNOWN_VALUES = new Set([true, false, ...CORE_BINDINGS].map((value) => JSON.stringify(value)));

const LONGEST_IN_A_SENTENCE = 100;

export const IN_FULL: Wording = {
  field: fieldName,
  value: (json) => (json && json.length > LONGEST_IN_A_SENTENCE ? undefined : json),
  listingRoom: 5_000_000,
};

/** A key or a value that a site chose could name it. */
export const ANONYMOUS: Wording = {
  field: (keys) => {
    const unknown = keys.findIndex((key) => key !== null && !KNOWN_KEYS.has(key));
    return fieldName(unknown < 0 ? keys : [...keys.slice(0, unknown), '(other)']);
  },
  value: (json, keys) => {
    const isVersion = keys.at(-1) === 'protocolVersion' && /^"\d(\.\d){0,2}"$/.test(json ?? '');
    return json === null || isVersion || KNOWN_VALUES.has(json) ? json : undefined;
  },
  listingRoom: 0,
};

/** Counts cards, not changes: a card that changes a field in ten skills counts once. */
export class FieldTallies {
  private readonly fields = new Map<
    string,
    { cards: number; changes: Map<string, FieldTally['commonest']> }
  >();

  constructor(private readonly wording: Wording) {}

  addCard(changes: readonly (FieldChange & { keys: KeyPath })[]): void {
    const seen = new Set<string>();
    const isNew = (key: string): boolean => !seen.has(key) && Boolean(seen.add(key));
    for (const change of changes) {
      const field = this.wording.field(change.keys);
      const tally = getOrInsert(this.fields, field, () => ({ cards: 0, changes: new Map() }));
      if (isNew(field)) tally.cards++;
      const [before, after] = [change.before, change.after].map((json) =>
        this.wording.value(json, change.keys),
      );
      const key = JSON.stringify([field, before, after]);
      if (before === undefined || after === undefined || !isNew(key)) continue;
      tally.changes.set(key, { before, after, cards: (tally.changes.get(key)?.cards ?? 0) + 1 });
    }
  }

  /** Commonest first. */
  top(count: number): FieldTally[] {
    const none = { before: null, after: null, cards: 0 };
    return [...this.fields]
      .sort(([a, ofA], [b, ofB]) => ofB.cards - ofA.cards || (a < b ? -1 : 1))
      .slice(0, count)
      .map(([field, { cards, changes }]) => ({
        field,
        cards,
        commonest: [...changes.values()].reduce(
          (best, each) => (each.cards > best.cards ? each : best),
          none,
        ),
      }));
  }
}
