import { askRound } from './dns-round';
import type { Network } from '../network';

/** Nearly every block list holds the first name, and none holds the second. Only the resolver hears of them. */
const BLOCKED_NAME = 'doubleclick.net';
const HARMLESS_NAME = 'iana.org';
const PATIENCE_MS = 3_000;

/** A filter that says "no such name" cannot be told from the truth name by name, so it is looked for once. */
export async function resolverFilters({ dns, awake, permits }: Network): Promise<boolean> {
  const [blocked, harmless] = await Promise.all(
    [BLOCKED_NAME, HARMLESS_NAME].map(async (name) => {
      const end = await askRound(dns, awake, { name, family: 4, limitMs: PATIENCE_MS });
      if (end.kind === 'unanswered') return 'unknown';
      return end.answer.kind === 'addresses' && end.answer.addresses.some(permits) ? 'given' : 'withheld';
    }),
  );
  return blocked === 'withheld' && harmless === 'given';
}
