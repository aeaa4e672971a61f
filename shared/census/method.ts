export const ROBOTS_PATH = '/robots.txt';
export const CARD_PATH = '/.well-known/agent-card.json';
export const LEGACY_CARD_PATH = '/.well-known/agent.json';

export type CardPath = typeof CARD_PATH | typeof LEGACY_CARD_PATH;
export type StepPath = typeof ROBOTS_PATH | CardPath;

export const STEP_TIME_MS = 5_000;
export const MAX_REDIRECTS = 3;
export const MAX_CARD_BYTES = 262_144;
export const MAX_ROBOTS_BYTES = 512_000;
export const SLOTS = 60;
export const ORIGIN_INTERVAL_MS = 1_000;
/** The most domains that are claimed and unfinished at once, and so the most that a crash can cost. */
export const MAX_CLAIMED = 700;
/** The most of those that have not been sent a request. */
export const MAX_CLAIMED_UNASKED = 60;

export const ROBOTS_ACCEPT = 'text/plain, */*;q=0.1';
export const CARD_ACCEPT = 'application/json';
