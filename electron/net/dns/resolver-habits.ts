import { randomBytes } from 'node:crypto';
import type { Question, RoundEnd } from './dns-round';

/** Nearly every block list holds the first name, and none holds the second. Only the resolver hears of them. */
const BLOCKED_NAME = 'doubleclick.net';
const HARMLESS_NAME = 'iana.org';
const PATIENCE_MS = 3_000;

/** No cache can hold this name, so an answer, "no such name" included, has come from beyond the resolver. */
export function randomName(): string {
  return `canvass-${randomBytes(10).toString('hex')}.com`;
}

/** A filter that says "no such name" cannot be told from the truth name by name, so it is looked for once. */
export async function resolverFilters({
  ask,
  permits,
}: {
  ask: (question: Question) => Promise<RoundEnd>;
  permits: (address: string) => boolean;
}): Promise<boolean> {
  const [blocked, harmless] = await Promise.all(
    [BLOCKED_NAME, HARMLESS_NAME].map(async (name) => {
      const end = await ask({ name, family: 4, limitMs: PATIENCE_MS });
      if (end.kind === 'unanswered') return 'unknown';
      return end.answer.kind === 'addresses' && end.answer.addresses.some(permits) ? 'given' : 'withheld';
    }),
  );
  return blocked === 'withheld' && harmless === 'given';
}
