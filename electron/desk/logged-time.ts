import type { Component } from 'chrono-node';
import { Problem } from '../../shared/basics/errors';
import { quote } from '../../shared/basics/format';
import { readDate } from './written-dates';

export interface LoggedTime {
  /** Since the epoch. A time without a zone is read as UTC. */
  seconds: number;
  hasZone: boolean;
}

/** The library would take GET for Georgia's time, and guess at a name that several zones share, such as CST or IST. */
const NOT_A_CERTAIN_ZONE =
  /(?<=:\d\d.*)\b(?!(?:[AP]M|UTC|GMT|[WCE]ES?T|MSK|[JK]ST|AE[SD]T|[EMP][SD]T|CDT)\b)[A-Z]{2,5}\b/g;
/** The library would take 09:04-05:00 for a range of times. */
const OFFSET = /(?<=(?::\d\d|T\d{6})(?: [AP]M)?) ?(?:UTC|GMT)?(?:Z\b|([+-])(\d\d?):?(\d\d)?(?![\d/-]))/;
const FURTHEST_ZONE_HOURS = 14;

/** A time as server logs write it, or null. Syslog gives no year, and gets that of `near`. */
export function readLoggedTime(text: string, near: number): LoggedTime | null {
  const bare = text
    .slice(0, 200)
    .replace(/[[\]"]|(?<=:\d\d)[.,]\d+/g, '')
    .trim();
  if (/^\d{10}(\.\d+|(\d{3}){0,3})$/.test(bare)) return { seconds: Number(bare.slice(0, 10)), hasZone: true };
  const leapSeconds = Number(bare.includes(':59:60'));
  const [offset, sign = '+', hours = 0, minutes = 0] = OFFSET.exec(bare) ?? [];
  const date = readDate(
    bare
      .replace(OFFSET, '')
      .replace(NOT_A_CERTAIN_ZONE, '')
      .replace(':59:60', ':59:59')
      .replace(/(?<=\d{4}|[-/]\d\d)(?: [@-] |[_:])(?=\d\d?:\d\d)/, ' '),
  );
  // The library passes over digits that it cannot place.
  if (!date || date === 'ambiguous' || !date.start.isCertain('minute') || /\d/.test(date.unread)) return null;
  if (Number(hours) > FURTHEST_ZONE_HOURS || Number(minutes) > 59) return null;
  const part = (name: Component): number => date.start.get(name) ?? 0;
  const isZoneNamed = date.start.isCertain('timezoneOffset');
  const ahead = offset
    ? Number(`${sign}1`) * (60 * Number(hours) + Number(minutes))
    : isZoneNamed
      ? part('timezoneOffset')
      : 0;
  const year = date.start.isCertain('year') ? part('year') : new Date(near * 1000).getUTCFullYear();
  const asUtc = Date.UTC(year, part('month') - 1, part('day'), part('hour'), part('minute'), part('second'));
  return { seconds: asUtc / 1000 - 60 * ahead + leapSeconds, hasZone: Boolean(offset) || isZoneNamed };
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
