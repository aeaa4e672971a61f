import { isObject } from '../../shared/basics/json';
import { childPath } from '../base/json-path';
import type { FieldChange } from '../../shared/reports/comparison';

const DEEPEST = 40;
const LONGEST = 300;

/** The keys from the top down. Null stands for any entry of an array. */
export type KeyPath = (string | null)[];

const LEAD = 40;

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
