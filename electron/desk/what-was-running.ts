import { formatCount, plural, formatPoints } from '../../shared/basics/format';
import type { Activity, ActivityAnswer, ActivityQuestion } from '../../shared/desk/activity';
import { listed } from '../../shared/probes/explanation';
import { isWithin } from '../base/networks';

/** One machine's record, and the time for which it is complete. */
export interface MachineRecord {
  name: string;
  addresses?: readonly string[];
  activities?: readonly Activity[];
  completeSince: string | null;
  completeUntil?: string;
}

/** Clocks differ, and a report often gives only the minute. */
const MARGIN_MS = 300_000;
/** How far the same clock time can lie before and after its reading as UTC. */
const ANY_ZONE_MS = { before: 14 * 3_600_000, after: 12 * 3_600_000 };
const KIND_TEXT = { crawl: 'a crawl', probe: 'a test of single sites', visit: 'a browser visit' };
const MOST_TOLD = 5;

/** `areAllKnown` is false if there may be machines that have not been heard from. */
export function whatWasRunning(
  question: ActivityQuestion,
  machines: readonly MachineRecord[],
  areAllKnown: boolean,
): ActivityAnswer {
  const { at, until, zone, address } = question;
  const [from, to] = [Date.parse(at) - MARGIN_MS, Date.parse(until) + MARGIN_MS];
  const [earliest, latest] =
    zone === 'given' ? [from, to] : [from - ANY_ZONE_MS.before, to + ANY_ZONE_MS.after];
  const within = (start: number, end: number): ActivityAnswer['running'] =>
    machines.flatMap(({ name, activities = [] }) =>
      activities
        .filter((activity) => Date.parse(activity.from) <= end && start <= Date.parse(activity.to))
        .map((activity) => ({ ...activity, machine: name })),
    );
  const running = zone === 'unclear' ? [] : within(from, to);
  const declared = machines.flatMap(({ addresses = [] }) => addresses);
  const isDeclared = (seen: string): boolean | null =>
    declared.length === 0 ? null : declared.some((own) => isWithin(seen, own));
  const hasGap = ({ completeSince: since, completeUntil: end }: MachineRecord): boolean =>
    (since !== null && Date.parse(since) > earliest) || (end !== undefined && Date.parse(end) < latest);
  return {
    at,
    until,
    zone,
    running,
    dependsOnZone: running.length === 0 && within(earliest, latest).length > 0,
    unknownOn: machines.filter(hasGap).map(({ name }) => name),
    areAllKnown,
    source: address === null ? null : { address, isDeclared: isDeclared(address) },
  };
}

const clockOf = (iso: string): string => `${iso.slice(0, 10)} ${iso.slice(11, 19)}`;
const utc = (iso: string): string => `${clockOf(iso)} UTC`;

function describeActivity({ kind, from, to, requests }: Activity): string {
  const seconds = Math.max(1, (Date.parse(to) - Date.parse(from)) / 1000);
  const rate =
    requests !== null && seconds >= 10 ? `, or ${formatPoints(requests / seconds)} a second on average` : '';
  const load = requests === null ? '' : ` (${plural(requests, 'request')} across all sites${rate})`;
  return `${KIND_TEXT[kind]} from ${utc(from)} to ${utc(to)}${load}`;
}

/** Every crawl is told, since that is what a report is most likely about. Of the rest, the largest are. */
function listRunning(running: ActivityAnswer['running'], reader: Reader): string {
  const crawls = running.filter(({ kind }) => kind === 'crawl');
  const others = running
    .filter(({ kind }) => kind !== 'crawl')
    .sort((a, b) => (b.requests ?? 0) - (a.requests ?? 0));
  const told = [...crawls, ...others.slice(0, MOST_TOLD)].map(
    (activity) => `${describeActivity(activity)}${reader === 'staff' ? ` on ${activity.machine}` : ''}`,
  );
  const more = running.length - told.length;
  return [...told, ...(more > 0 ? [`and ${formatCount(more)} more tests or browser visits`] : [])].join('; ');
}

type Reader = 'staff' | 'reporter';

/** A reply names no machine. It denies only if the record is complete for every reading of the time. */
export function describeRunning(answer: ActivityAnswer, reader: Reader): string {
  const { at, until, zone, running, dependsOnZone, unknownOn, areAllKnown, source } = answer;
  const isStaff = reader === 'staff';
  const show = zone === 'given' || running.length > 0 ? utc : clockOf;
  const time = at === until ? show(at) : `the time from ${show(at)} to ${show(until)}`;
  const isComplete = areAllKnown && unknownOn.length === 0;
  const lack =
    zone === 'unclear' ? "The time's zone has several meanings, or is not known" : 'The time has no zone';
  const gap =
    unknownOn.length > 0
      ? `The record of ${listed(unknownOn)} is not complete for that time. For a colleague's machine, import a new team sync file.`
      : 'Other machines may exist. Import their team sync files, or say under Support → Team that this is the only machine.';
  const finding =
    running.length > 0
      ? `Within five minutes of ${time}, we were running ${listRunning(running, reader)}. That alone does not show that the traffic was ours.`
      : dependsOnZone
        ? `${lack}, and what we were running at ${time} depends on it. ${isStaff ? 'Add' : 'Please send us'} its offset from UTC, such as +01:00.`
        : isComplete
          ? `We have no record of a crawl, a test or a browser visit within five minutes of ${time}${zone === 'given' ? '' : ', in any time zone'}.`
          : `We cannot yet say what we were running at ${time}.${isStaff ? ' The records that are here show nothing.' : ''}`;
  return [
    source &&
      source.isDeclared !== null &&
      (source.isDeclared || areAllKnown || isStaff) &&
      `${source.address} is ${source.isDeclared ? 'one' : 'not one'} of the addresses that we have declared.`,
    source?.isDeclared === null &&
      isStaff &&
      'You have declared no IP addresses, so the source cannot be checked. Add them to the identity.',
    finding,
    running.length > 0 && zone === 'absent' && `${lack}, so we read it as UTC.`,
    !isComplete && (isStaff ? gap : 'We have not yet checked all our systems for that time.'),
  ]
    .filter(Boolean)
    .join(' ');
}
