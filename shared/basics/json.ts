export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

// In a card, a field of the wrong type counts as absent.

export function objectIn(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

export function arrayIn(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function stringIn(value: unknown): string | null {
  return typeof value === 'string' ? value : null;
}

/** JSON cannot express `undefined`, so that stands for text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function childPath(path: string, key: string | number): string {
  if (typeof key === 'number') return `${path}[${key}]`;
  return /^[A-Za-z_]\w{0,60}$/.test(key) ? `${path}.${key}` : `${path}[${JSON.stringify(key.slice(0, 60))}]`;
}
