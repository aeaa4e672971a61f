import { Problem } from '../../shared/basics/errors';
import { quote } from '../../shared/basics/format';

export interface LoggedTime {
  /** Since the epoch. A time without a zone is read as UTC. */
  seconds: number;
  hasZone: boolean;
}

const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');
/** Hours ahead of UTC. A name that several zones share, such as CST or IST, counts as no zone. */
const ZONES: Record<string, number> = {
  Z: 0,
  UTC: 0,
  GMT: 0,
  WET: 0,
  WEST: 1,
  CET: 1,
  CEST: 2,
  EET: 2,
  EEST: 3,
  MSK: 3,
  JST: 9,
  KST: 9,
  AEST: 10,
  AEDT: 11,
  EST: -5,
  EDT: -4,
  CDT: -5,
  MST: -7,
  MDT: -6,
  PST: -8,
  PDT: -7,
};
const FURTHEST_ZONE_HOURS = 14;
const CLOCK = /(?<!\d|[+-])(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?\s*([ap]m\b)?/i;

/** Logs put a date's parts in any order, so each is found by its look. Null for digits that could be day or month. */
function dayIn(text: string, usualYear: number): [year: number, month: number, day: number] | null {
  const [, year, month, day] = /(\d{4})[-/.](\d\d?)[-/.](\d\d?)/.exec(text) ?? [];
  if (year) return [Number(year), Number(month) - 1, Number(day)];
  const named = MONTHS.findIndex((name) => text.toLowerCase().includes(name));
  const numbers: string[] = text.match(/\d+/g) ?? [];
  const [small, large] = [
    numbers.filter(({ length }) => length <= 2),
    numbers.filter(({ length }) => length === 4),
  ];
  if (named < 0 || small.length !== 1 || numbers.length > 1 + large.length) return null;
  return [Number(large[0] ?? usualYear), named, Number(small[0])];
}

/** `Date` would take 31 February for a day in March. */
function isInCalendar(year: number, month: number, day: number): boolean {
  return new Date(Date.UTC(year, month, day)).getUTCMonth() === month;
}

/** A time as server logs write it, or null. Syslog gives no year, and gets that of `near`. */
export function readLoggedTime(text: string, near: number): LoggedTime | null {
  const bare = text.replace(/[[\]"]/g, '').trim();
  if (/^\d{10}(\.\d+|(\d{3}){0,3})$/.test(bare)) return { seconds: Number(bare.slice(0, 10)), hasZone: true };
  const spelt = bare
    .replace(/^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)/, '$1-$2-$3T$4:$5:$6')
    .replace(/(?<=\/\d{4}):/, ' ');
  const clock = CLOCK.exec(spelt);
  if (!clock) return null;
  const [whole, hour, minute, second = 0, half] = clock;
  const after = spelt.slice(clock.index + whole.length);
  const [offset = '', sign, hours, minutes = 0] = /([+-])(\d\d?):?(\d\d)?(?![\d/-])/.exec(after) ?? [];
  const day = dayIn(
    `${spelt.slice(0, clock.index)} ${after.replace(offset, '')}`,
    new Date(near * 1000).getUTCFullYear(),
  );
  const isOnClock =
    Number(hour) <= (/a/i.test(half ?? '') ? 12 : 23) && Number(minute) < 60 && Number(second) <= 60;
  const isZone = Number(hours ?? 0) <= FURTHEST_ZONE_HOURS && Number(minutes) < 60;
  if (!day || !isInCalendar(...day) || !isOnClock || !isZone) return null;
  const ahead = sign
    ? Number(`${sign}1`) * (Number(hours) + Number(minutes) / 60)
    : ZONES[/[A-Z]+(?![a-z])/.exec(after)?.[0] ?? ''];
  const hourOfDay = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);
  return {
    seconds: Date.UTC(...day, hourOfDay, Number(minute), Number(second)) / 1000 - (ahead ?? 0) * 3_600,
    hasZone: ahead !== undefined,
  };
}

export function parseLoggedTime(text: string, near: number): LoggedTime {
  const time = readLoggedTime(text, near);
  if (time) return time;
  throw new Problem(
    'bad-input',
    `Cannot read the time ${quote(text)}. Give it as 2026-12-31T14:05:09Z, or as 31/Dec/2026:14:05:09 +0100.`,
  );
}

/** Those in the two commonest spellings of a log. */
export function timesIn(text: string): string[] {
  return (
    text.match(
      /\d\d\/[A-Z][a-z]{2}\/\d{4}:[\d:]{8} [+-]\d{4}|\d{4}-\d\d-\d\d[T ][\d:.]{8,18}(Z| ?[+-][\d:]{4,5})?/g,
    ) ?? []
  );
}
