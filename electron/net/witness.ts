/** What is asked about a failure. Times are `performance.now()`. */
export interface Inquiry {
  since: number;
  until: number;
  /** A slow link could have caused it. */
  isTimeout: boolean;
  /** A path that loses some new connections could have caused it. */
  mayBeLoss: boolean;
  isRedial: boolean;
}

/** How the path between Canvass and the sites was during a failure. */
export type Testimony =
  | 'sound'
  /** It was blocked, or too slow. */
  | 'faulty'
  /** It lost some connections. */
  | 'lossy'
  /** It may have been blocked. */
  | 'doubtful';

/** A source of evidence on that path: the control, or else the other sites. */
export interface Witness {
  testify: (inquiry: Inquiry) => Promise<Testimony>;
}
