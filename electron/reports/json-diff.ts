import { isObject } from '../../shared/json';
import { childPath } from '../../shared/json-path';
import type { FieldChange } from '../../shared/reports';

const DEEPEST = 40;
const LONGEST = 300;

function shown(value: unknown): string | null {
  if (value === undefined) return null;
  try {
    const text = JSON.stringify(value);
    return text.length > LONGEST ? `${text.slice(0, LONGEST)}…` : text;
  } catch {
    return '(nested too deep to show)';
  }
}

/** Entries that all have distinct IDs, as skills do, are matched by them, so that one insertion is one change. */
function membersOf(
  value: unknown[] | Record<string, unknown>,
  path: string,
  byId: boolean,
): Map<string, unknown> {
  if (!Array.isArray(value))
    return new Map(Object.entries(value).map(([key, item]) => [childPath(path, key), item]));
  return new Map(
    value.map((item, index) => [
      byId ? `${path}[id=${JSON.stringify((item as { id: string }).id)}]` : childPath(path, index),
      item,
    ]),
  );
}

function hasIds(items: unknown): boolean {
  return (
    Array.isArray(items) &&
    items.every((item) => isObject(item) && typeof item.id === 'string') &&
    new Set(items.map(({ id }: { id: string }) => id)).size === items.length
  );
}

/** The order of an object's keys, and white space, are no change. */
export function* diffJson(before: unknown, after: unknown, path = '$', depth = 0): Generator<FieldChange> {
  const areAlike = (Array.isArray(before) && Array.isArray(after)) || (isObject(before) && isObject(after));
  if (!areAlike || depth > DEEPEST) {
    if (areAlike ? shown(before) !== shown(after) : before !== after)
      yield { path, before: shown(before), after: shown(after) };
    return;
  }
  const byId = hasIds(before) && hasIds(after);
  const [old, current] = [membersOf(before, path, byId), membersOf(after, path, byId)];
  for (const key of new Set([...old.keys(), ...current.keys()]))
    yield* diffJson(old.get(key), current.get(key), key, depth + 1);
}
