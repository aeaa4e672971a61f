import { Problem } from '../../shared/errors';
import { quote } from '../../shared/format';

const COMMON_LOG = /^(\d\d?)\/([a-z]{3})\/(\d{4}):(\d\d:\d\d:\d\d)/i;
const UNAMBIGUOUS_DAY = /^\d{4}-\d\d-\d\d[T ]\d\d?:\d\d|[a-z]{3}.*\d{4}.*\d:\d\d/i;
const ZONE = /(Z|GMT|UTC|[+-]\d\d:?\d\d|\b[ECMP][SD]T)$/i;

/** A time as server logs write it, in seconds since the epoch. One without a zone is read as UTC. */
export function parseLoggedTime(text: string): { seconds: number; hasZone: boolean } {
  const bare = text.trim().replace(/^\[|\]$/g, '');
  if (/^\d{10}(\.\d+)?$|^\d{13}$/.test(bare)) return { seconds: Number(bare.slice(0, 10)), hasZone: true };
  const spelt = bare.replace(COMMON_LOG, '$1 $2 $3 $4');
  const hasZone = ZONE.test(spelt);
  const ms = UNAMBIGUOUS_DAY.test(spelt)
    ? Date.parse(hasZone ? spelt : `${spelt}${/\dT\d/.test(spelt) ? 'Z' : ' UTC'}`)
    : NaN;
  if (Number.isNaN(ms))
    throw new Problem(
      'bad-input',
      `Cannot read the time ${quote(text)}. Give it as 2026-12-31T14:05:09Z, or as 31/Dec/2026:14:05:09 +0100.`,
    );
  return { seconds: ms / 1000, hasZone };
}
