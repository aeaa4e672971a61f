/** A time in which a machine sent requests to sites. It names none of them. */
export interface Activity {
  kind: 'crawl' | 'probe' | 'visit';
  from: string;
  to: string;
  /** Null if they were not counted. */
  requests: number | null;
}

/** `unclear` is a zone with several meanings, or one that is not known. */
export type ZoneState = 'given' | 'absent' | 'unclear';

/** A time or a range that someone asks about, and the address that they saw. */
export interface ActivityQuestion {
  at: string;
  until: string;
  zone: ZoneState;
  address: string | null;
}

export interface ActivityAnswer extends Omit<ActivityQuestion, 'address'> {
  running: (Activity & { machine: string })[];
  /** Nothing is in `running`, but something would be in another time zone. */
  dependsOnZone: boolean;
  /** The machines whose record is not complete for that time. */
  unknownOn: string[];
  areAllKnown: boolean;
  /** Null if no address was given. `isDeclared` is null if the operator has declared none. */
  source: { address: string; isDeclared: boolean | null } | null;
}
