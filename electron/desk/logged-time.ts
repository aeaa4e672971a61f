import type { Component } from 'chrono-node';
import { badInput } from '../../shared/basics/errors';
import { quote } from '../../shared/basics/format';
import type { ZoneState } from '../../shared/desk/activity';
import { readDate } from './written-dates';

/** In seconds since the epoch. A single time ends where it begins. Without a certain zone, it is read as UTC. */
export interface LoggedTime {
  seconds: number;
  endSeconds: number;
  zone: ZoneState;
}

/** The names that have one meaning, by their hours ahead of UTC or by their region. CST, IST and BST have several. */
const ZONES: [zone: number | string, ...names: string[]][] = [
  [-8, 'PST'],
  [-7, 'MST', 'PDT'],
  [-6, 'MDT'],
  [-5, 'EST', 'CDT'],
  [-4, 'EDT'],
  [-3, 'BRT'],
  [0, 'UTC', 'UT', 'GMT', 'WET'],
  [1, 'CET', 'MEZ', 'WEST'],
  [2, 'EET', 'SAST', 'CEST', 'MESZ'],
  [3, 'MSK', 'EEST'],
  [5, 'PKT'],
  [7, 'ICT', 'WIB'],
  [8, 'SGT', 'HKT', 'AWST'],
  [9, 'JST', 'KST'],
  [10, 'AEST'],
  [11, 'AEDT'],
  [12, 'NZST'],
  [13, 'NZDT'],
  ['America/New_York', 'ET'],
  ['America/Los_Angeles', 'PT'],
];
const CLOCK = String.raw`\d\d?:\d\d(?::\d\d)?(?: ?[AP]M\b)?`;
const ZONE_NAME = String.raw`(?:[A-Z][a-z]+(?:/[A-Z][a-z][\w-]*){1,2}|(?!(?:[AP]M|GET|HEAD|POST|PUT|HTTP|TCP|UDP)\b)[A-Z]{2,5})\b`;
const NAMED_ZONE = new RegExp(String.raw`(?<=:\d\d.*)\(?\b(${ZONE_NAME}|utc\b|gmt\b)\)?`, 'g');
const OFFSET =
  /(?<=(?::\d\d|T\d{6})(?: [AP]M)?) ?\(?(?:UTC|GMT)?(?:Z\b|([+-])(\d\d?):?(\d\d)?(?![\d/:-]))\)?/g;
const UNTIL = /\s+(?:-|to|until|and|through)\s+|\s*[–—]\s*/i;
/** Such as 07:50-08:10, whose second part could be an offset. */
const CLOSE_RANGE = new RegExp(String.raw`(?<![T\d:])(${CLOCK})-(${CLOCK})(?![\d:])`);
const FURTHEST_ZONE_HOURS = 14;
const DAY_SECONDS = 86_400;

/** A time or a range, as logs and tickets write it, or null. One without a year is the latest that is not after `latest`. */
export function readLoggedTime(text: string, latest: number): LoggedTime | null {
  const bare = text
    .slice(0, 200)
    .replace(/[[\]"]|(?<=:\d\d)[.,]\d+|^\s*(?:between|from)\b/gi, '')
    .trim();
  const epoch = /^\d{10}(\.\d+|(\d{3}){0,3})$/.test(bare) && Number(bare.slice(0, 10));
  if (epoch) return { seconds: epoch, endSeconds: epoch, zone: 'given' };
  const { spaced, mayBeOffset } = withRangeSpaced(bare);
  const [offset] = spaced.matchAll(OFFSET);
  const name = [...spaced.replace(OFFSET, '').matchAll(NAMED_ZONE)][0]?.[1] ?? '';
  const clocks = clockTimes(spaced.replace(OFFSET, '').replace(NAMED_ZONE, ''), latest);
  const [, sign = '+', hours = 0, minutes = 0] = offset ?? [];
  if (!clocks || Number(hours) > FURTHEST_ZONE_HOURS || Number(minutes) > 59) return null;
  const aheadAt = (clock: number): number | null =>
    offset ? Number(`${sign}1`) * (3_600 * Number(hours) + 60 * Number(minutes)) : secondsAhead(name, clock);
  const [start, end] = clocks;
  const zone = aheadAt(start) !== null ? 'given' : name || mayBeOffset ? 'unclear' : 'absent';
  return { seconds: start - (aheadAt(start) ?? 0), endSeconds: end - (aheadAt(end) ?? 0), zone };
}

/** 09:04:05-05:00 has an offset, and 07:50-08:10 or 07:00-08:00 UTC is a range. 07:00-08:00 alone could be either. */
function withRangeSpaced(text: string): { spaced: string; mayBeOffset: boolean } {
  const [, start = '', end = '', rest = ''] = text.split(CLOSE_RANGE);
  const isOffsetLike = /^(0\d|1[0-2]):[03]0$/.test(end) && !/^ ?(\(?[A-Za-z]|[+-]\d)/.test(rest);
  if (!start || (isOffsetLike && (start.length > end.length || start.padStart(5, '0') >= end)))
    return { spaced: text, mayBeOffset: false };
  return { spaced: text.replace(CLOSE_RANGE, '$1 to $2'), mayBeOffset: isOffsetLike };
}

function secondsAhead(name: string, clock: number): number | null {
  const zone = name.includes('/') ? name : ZONES.find((row) => row.includes(name.toUpperCase()))?.[0];
  if (typeof zone !== 'string') return zone === undefined ? null : 3_600 * zone;
  try {
    const format = new Intl.DateTimeFormat('sv', { timeZone: zone, dateStyle: 'short', timeStyle: 'medium' });
    const aheadAt = (at: number): number => Date.parse(`${format.format(1_000 * at)}Z`) / 1_000 - at;
    // When the clocks change, a time can mean two moments, or none.
    const fitting = [aheadAt(clock - DAY_SECONDS), aheadAt(clock + DAY_SECONDS)].filter(
      (ahead) => aheadAt(clock - ahead) === ahead,
    );
    return new Set(fitting).size === 1 ? (fitting[0] as number) : null;
  } catch {
    // There is no such region.
    return null;
  }
}

/** The start and the end, as if they were in UTC. An end that is only a clock time is on the same day, or the next. */
function clockTimes(text: string, latest: number): [number, number] | null {
  const single = clockTime(text, latest);
  if (single !== null && text.match(new RegExp(CLOCK, 'g'))?.length !== 2) return [single, single];
  const [, before = '', start, end, after = ''] =
    new RegExp(`^(.*?)(?:\\b(?:between|from) )?(${CLOCK})(?:${UNTIL.source})(${CLOCK})(.*)$`, 'i').exec(
      text,
    ) ?? [];
  const halves = start ? [start, end].map((clock) => `${before}${clock}${after}`) : text.split(UNTIL);
  const [from = null, to = null, more] = halves.map((half) => clockTime(half, latest));
  if (from === null || to === null || more !== undefined) return single === null ? null : [single, single];
  return to >= from || start ? [from, to >= from ? to : to + DAY_SECONDS] : null;
}

function clockTime(text: string, latest: number): number | null {
  const date = readDate(
    text.replace(':59:60', ':59:59').replace(/(?<=\d{4}|[-/]\d\d)(?: [@-] |[_:])(?=\d\d?:\d\d)/, ' '),
  );
  // The library passes over digits that it cannot place.
  if (!date || date === 'ambiguous' || !date.start.isCertain('minute') || /\d/.test(date.unread)) return null;
  const part = (name: Component): number => date.start.get(name) ?? 0;
  const inYear = (year: number): number =>
    Date.UTC(year, part('month') - 1, part('day'), part('hour'), part('minute'), part('second')) / 1_000 +
    Number(text.includes(':59:60'));
  if (date.start.isCertain('year')) return inYear(part('year'));
  const end = latest + 3_600 * FURTHEST_ZONE_HOURS;
  const year = new Date(1_000 * end).getUTCFullYear();
  return inYear(inYear(year) > end ? year - 1 : year);
}

export function parseLoggedTime(text: string, latest: number): LoggedTime {
  const time = readLoggedTime(text, latest);
  if (time) return time;
  throw badInput(
    `Cannot read the time ${quote(text)}. Give it as 2026-12-31T14:05:09Z, or as 31/Dec/2026:14:05:09 +0100.`,
  );
}

const MONTH = '(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*';
const DAY = String.raw`\d{4}[-/]\d\d[-/]\d\d|\d\d?[ /-]${MONTH}[ /-]\d{4}|${MONTH} +\d\d?(?:,? \d{4})?|\d\d?\.\d\d?\.\d{4}`;
const WRITTEN_TIME = new RegExp(
  String.raw`\b(?:${DAY})(?:[T:]|,? +(?:at |from |between )?)${CLOCK}(?:[.,]\d+)?(?:(?:-|${UNTIL.source})${CLOCK})?` +
    String.raw`(?:Z| ?(?:UTC|GMT)?[+-]\d\d?:?(?:\d\d)?\b| \(?${ZONE_NAME}\)?)?(?: \d{4}\b)?`,
  'g',
);
const MOST_TIMES = 200;

/** The times that a text gives with their days. */
export function timesIn(text: string, latest: number): LoggedTime[] {
  const written = [...new Set(text.match(WRITTEN_TIME))];
  // A log is in order, so its ends are enough.
  written.splice(MOST_TIMES / 2, written.length - MOST_TIMES);
  return written.flatMap((each) => readLoggedTime(each, latest) ?? []);
}

/** From the first to the last. It is as unsure of its zone as any of them. */
export function spanOf(times: readonly LoggedTime[]): LoggedTime | null {
  const zone = (['unclear', 'absent', 'given'] as const).find((state) =>
    times.some((time) => time.zone === state),
  );
  const seconds = Math.min(...times.map((time) => time.seconds));
  return zone ? { seconds, endSeconds: Math.max(...times.map((time) => time.endSeconds)), zone } : null;
}
