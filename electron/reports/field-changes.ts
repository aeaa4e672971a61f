import { getOrInsert } from '../../shared/basics/collections';
import { childPath, isObject } from '../../shared/basics/json';
import { FACTS } from '../../shared/cards/cards';
import { CORE_BINDINGS } from '../../shared/cards/vocabulary';
import type { CardChange, FieldChange, FieldTally } from '../../shared/reports/comparison';
import { CARD_FIELDS, type FieldType } from '../cards/schema';

const DEEPEST = 40;
const LONGEST = 300;
const LEAD = 40;

/** The keys from the top down. Null stands for any entry of an array. */
type KeyPath = (string | null)[];

function textOf(value: unknown): string | null {
  if (value === undefined) return null;
  try {
    return JSON.stringify(value);
  } catch {
    return '(nested too deep to show)';
  }
}

/** Both sides are cut at the same place, just before they part. */
function shown(before: string | null, after: string | null): Omit<FieldChange, 'path'> {
  let same = 0;
  while (before?.[same] !== undefined && before[same] === after?.[same]) same++;
  const start = same > LONGEST - LEAD ? same - LEAD : 0;
  const cut = (text: string | null): string | null =>
    text &&
    `${start > 0 ? '…' : ''}${text.slice(start, start + LONGEST)}${text.length > start + LONGEST ? '…' : ''}`;
  return { before: cut(before), after: cut(after) };
}

/** Entries that all have distinct IDs, as skills do, are matched by them, so that one insertion is one change. */
function membersOf(value: unknown[] | Record<string, unknown>, byId: boolean): Map<string | number, unknown> {
  if (!Array.isArray(value)) return new Map(Object.entries(value));
  return new Map(value.map((item, index) => [byId ? (item as { id: string }).id : index, item]));
}

function hasIds(items: unknown): boolean {
  return (
    Array.isArray(items) &&
    items.every((item) => isObject(item) && typeof item.id === 'string') &&
    new Set(items.map(({ id }: { id: string }) => id)).size === items.length
  );
}

/** The order of an object's keys, and white space, are no change. */
export function* diffJson(
  before: unknown,
  after: unknown,
  path = '$',
  keys: KeyPath = [],
): Generator<FieldChange & { keys: KeyPath }> {
  const areAlike = (Array.isArray(before) && Array.isArray(after)) || (isObject(before) && isObject(after));
  if (!areAlike || keys.length > DEEPEST) {
    if (before === after) return;
    const texts = [textOf(before), textOf(after)] as const;
    if (!areAlike || texts[0] !== texts[1]) yield { path, keys, ...shown(...texts) };
    return;
  }
  const byId = hasIds(before) && hasIds(after);
  const [old, current] = [membersOf(before, byId), membersOf(after, byId)];
  for (const key of new Set([...old.keys(), ...current.keys()])) {
    const at = byId ? `${path}[id=${JSON.stringify(key)}]` : childPath(path, key);
    yield* diffJson(old.get(key), current.get(key), at, [
      ...keys,
      Array.isArray(before) ? null : String(key),
    ]);
  }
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

const MOST_LISTED = 200;
const LONGEST_IN_A_SENTENCE = 100;
/** Changes are listed one by one until they come to so many characters. The rest are only counted. */
const LISTING_ROOM = 5_000_000;

/** A key that a site chose could name it. */
function anonymousKeys(keys: KeyPath): KeyPath {
  const unknown = keys.findIndex((key) => key !== null && !KNOWN_KEYS.has(key));
  return unknown < 0 ? keys : [...keys.slice(0, unknown), '(other)'];
}

/** Counts cards, not changes: a card that changes a field in ten skills counts once. */
export class FieldTallies {
  private readonly fields = new Map<
    string,
    { cards: number; changes: Map<string, FieldTally['commonest']> }
  >();
  private listedCharacters = 0;

  /** Tallies that are published hold only standard keys and values, and list no change. */
  constructor(private readonly isPublished: boolean) {}

  /** Gives as many of its changes as there is room to list. */
  addCard(changes: readonly (FieldChange & { keys: KeyPath })[]): Pick<CardChange, 'fields' | 'fieldCount'> {
    const seen = new Set<string>();
    const isNew = (key: string): boolean => !seen.has(key) && Boolean(seen.add(key));
    for (const { keys, before, after } of changes) {
      const field = fieldName(this.isPublished ? anonymousKeys(keys) : keys);
      const tally = getOrInsert(this.fields, field, () => ({ cards: 0, changes: new Map() }));
      if (isNew(field)) tally.cards++;
      const key = JSON.stringify([field, before, after]);
      if (!this.canShow(before, keys) || !this.canShow(after, keys) || !isNew(key)) continue;
      tally.changes.set(key, { before, after, cards: (tally.changes.get(key)?.cards ?? 0) + 1 });
    }
    const fields = changes
      .slice(0, !this.isPublished && this.listedCharacters < LISTING_ROOM ? MOST_LISTED : 0)
      .map(({ path, before, after }) => ({ path, before, after }));
    this.listedCharacters += JSON.stringify(fields).length;
    return { fields, fieldCount: changes.length };
  }

  private canShow(json: string | null, keys: KeyPath): boolean {
    if (json === null) return true;
    if (!this.isPublished) return json.length <= LONGEST_IN_A_SENTENCE;
    return KNOWN_VALUES.has(json) || (keys.at(-1) === 'protocolVersion' && /^"\d(\.\d){0,2}"$/.test(json));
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
