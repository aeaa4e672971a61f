/** A time in which a machine sent requests to sites. It names none of them. */
export interface Activity {
  kind: 'crawl' | 'probe' | 'visit';
  from: string;
  to: string;
  /** Null if they were not counted. */
  requests: number | null;
}

/** What was running at a time that someone asks about. */
export interface ActivityAnswer {
  at: string;
  running: (Activity & { machine: string })[];
  /** The machines whose latest team sync file does not cover that time. */
  unknownOn: string[];
  /** Null if no address was given. `isDeclared` is null if the operator has declared none. */
  source: { address: string; isDeclared: boolean | null } | null;
}
