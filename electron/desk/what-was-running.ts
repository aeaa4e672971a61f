import { formatCount, plural, formatPoints } from '../../shared/basics/format';
import type { Activity, ActivityAnswer } from '../../shared/desk/activity';
import { listed } from '../../shared/probes/explanation';
import { isWithin } from '../base/networks';

/** `activities` is absent if the machine's release did not share them. */
export interface MachineActivity {
  name: string;
  activities?: readonly Activity[];
  /** Absent for this machine, and for one that was retired. */
  knownUntil?: string;
}

/** Clocks differ, and a report often gives only the minute. */
const MARGIN_MS = 300_000;
const KIND_TEXT = { crawl: 'a crawl', probe: 'a test of single sites', visit: 'a browser visit' };

export function whatWasRunning(
  atMs: number,
  machines: readonly MachineActivity[],
  address: string | null,
  declared: readonly string[],
): ActivityAnswer {
  const isNear = ({ from, to }: Activity): boolean =>
    Date.parse(from) - MARGIN_MS <= atMs && atMs <= Date.parse(to) + MARGIN_MS;
  return {
    at: new Date(atMs).toISOString(),
    running: machines.flatMap(({ name, activities = [] }) =>
      activities.filter(isNear).map((activity) => ({ ...activity, machine: name })),
    ),
    unknownOn: machines
      .filter(({ activities, knownUntil }) => !activities || (knownUntil && Date.parse(knownUntil) < atMs))
      .map(({ name }) => name),
    source:
      address === null
        ? null
        : {
            address,
            isDeclared: declared.length === 0 ? null : declared.some((own) => isWithin(address, own)),
          },
  };
}

const utc = (iso: string): string => `${iso.slice(0, 10)} ${iso.slice(11, 19)} UTC`;

function describeActivity({ kind, from, to, requests }: Activity): string {
  const seconds = Math.max(1, (Date.parse(to) - Date.parse(from)) / 1000);
  const rate =
    requests !== null && seconds >= 10 ? `, or ${formatPoints(requests / seconds)} a second on average` : '';
  const load = requests === null ? '' : ` (${plural(requests, 'request')} across all sites${rate})`;
  return `${KIND_TEXT[kind]} from ${utc(from)} to ${utc(to)}${load}`;
}

const MOST_TOLD = 5;

/** A reply names no machine. `areAllKnown` is false if there may be machines that have not been heard from. */
export function describeRunning(
  { at, running, unknownOn, source }: ActivityAnswer,
  reader: 'staff' | 'reporter',
  areAllKnown: boolean,
): string {
  const told = running
    .slice(0, MOST_TOLD)
    .map((activity) => `${describeActivity(activity)}${reader === 'staff' ? ` on ${activity.machine}` : ''}`);
  const more = running.length > told.length ? `; and ${formatCount(running.length - told.length)} more` : '';
  const isComplete = areAllKnown && unknownOn.length === 0;
  const gap =
    unknownOn.length > 0
      ? `Nothing is known of ${listed(unknownOn)} at that time. Import a new team sync file.`
      : 'Other machines may exist. Import their team sync files.';
  return [
    source &&
      source.isDeclared !== null &&
      `${source.address} is ${source.isDeclared ? 'one' : 'not one'} of the addresses that we have declared.`,
    source?.isDeclared === null &&
      reader === 'staff' &&
      'You have declared no IP addresses, so the source cannot be checked. Add them to the identity.',
    running.length > 0
      ? `Within five minutes of ${utc(at)}, we were running ${told.join('; ')}${more}. That alone does not show that the traffic was ours.`
      : `${isComplete ? 'We have' : 'The systems that we checked have'} no record of a crawl, a test or a browser visit within five minutes of ${utc(at)}.`,
    !isComplete && (reader === 'staff' ? gap : 'We have not yet checked our other systems.'),
  ]
    .filter(Boolean)
    .join(' ');
}
