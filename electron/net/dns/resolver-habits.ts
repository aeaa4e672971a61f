import { randomBytes } from 'node:crypto';
import type { Transport } from '../transport';
import { addressesIn } from './dns-client';

/** Nearly every block list holds the first name, and none holds the second. Only the resolver hears of them. */
const BLOCKED_NAME = 'doubleclick.net';
export const HARMLESS_NAME = 'iana.org';
const PATIENCE_MS = 3_000;

/** No cache can hold this name, so an answer, "no such name" included, has come from beyond the resolver. */
export function randomName(): string {
  return `canvass-${randomBytes(10).toString('hex')}.com`;
}

export interface FilterHabit {
  /** The resolver withholds the public address of the blocked name. */
  filters: boolean;
  /** What it gives for the blocked name alone. That is a block page's address, unless a site proves to live there. */
  addresses: string[];
}

/** A filter that says "no such name" cannot be told from the truth name by name, so it is looked for once. */
export async function filterHabit({ ask, permits }: Transport): Promise<FilterHabit> {
  const [blocked, harmless] = await Promise.all(
    [BLOCKED_NAME, HARMLESS_NAME].map((name) =>
      ask({ name, family: 4, limitMs: PATIENCE_MS }).then(addressesIn),
    ),
  );
  if (!blocked || !harmless?.some(permits)) return { filters: false, addresses: [] };
  return { filters: !blocked.some(permits), addresses: blocked.filter((each) => !harmless.includes(each)) };
}
