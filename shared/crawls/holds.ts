// Why a crawl waits or has slowed down, and what the user can do about it.
import { sum } from '../basics/collections';
import { formatDuration, plural } from '../basics/format';
import { CDN_NAMES, type Cdn } from '../census/cdns';

export const INTERRUPTION_TEXT = {
  offline: 'No network or DNS connection',
  'non-public-addresses': 'The DNS resolver returns a private address for every name',
  'names-denied': 'The DNS resolver says that no name exists',
  'same-address': 'Every name leads to one address, where connections fail',
  'resolver-strain': 'The DNS resolver is dropping or refusing queries',
  'https-blocked': 'HTTPS is blocked on this network, or your policy site is down',
  'tls-intercepted': 'This network intercepts TLS, or your policy site has a bad certificate',
  'no-site-answers': 'No site can be reached',
  'requests-lost': 'Sites accept connections, but requests get no response',
  'slow-link': 'Your network connection is overloaded',
  'lost-connections': 'The network is dropping new connections, possibly at an overloaded router',
  'busy-addresses': 'Waiting for servers that host many of the sites',
  'provider-slowed': 'Slowed down for a provider that refused many requests',
  'provider-stopped': 'Waiting for a provider at which many sites failed together',
  'policy-site-down': 'Your policy site does not answer, although other sites do',
  cpu: 'This computer is short of CPU time',
  resources: 'This computer has run out of file descriptors or local ports',
  'disk-full': 'The disk is full',
  'database-locked': 'Another program has locked the database',
  'not-responding': 'The process that runs this crawl is not responding',
  'brief-fault': 'A brief problem with this computer or its network',
  stall: 'The computer slept, Canvass was suspended, or the clock changed',
  crash: 'Canvass crashed or was stopped without a pause',
  restore: 'The crawl was restored from a backup that was made while it ran',
  'failure-run': 'Hundreds of domains in a row failed, although DNS was working',
} as const;

export type InterruptionKind = keyof typeof INTERRUPTION_TEXT;

/** An interruption that lasts, and that the crawl waits out or slows down for. */
export type Hold = Exclude<InterruptionKind, 'brief-fault' | 'stall' | 'crash' | 'restore' | 'failure-run'>;

const PROVIDER_HOLD = {
  busy: 'busy-addresses',
  slowed: 'provider-slowed',
  stopped: 'provider-stopped',
} as const;

/** Those in which the rest of the list continues. */
export const PROVIDER_HOLDS: ReadonlySet<InterruptionKind> = new Set(Object.values(PROVIDER_HOLD));

export function isLocalFault(kind: InterruptionKind): boolean {
  return !PROVIDER_HOLDS.has(kind) && kind !== 'policy-site-down';
}

/** The domains that wait for one address or network. */
export interface ProviderWait {
  state: keyof typeof PROVIDER_HOLD;
  cdn: Cdn | null;
  domains: number;
  /** Until they have all been checked, if nothing more is refused. */
  seconds: number;
  stoppedSeconds: number;
  testInSeconds: number;
}

export interface HoldState {
  hold: Hold;
  /** What was seen, as a sentence. It can name hosts, so it is shown and never published. */
  cause: string | null;
  /** How long the fault has lasted, where it began before it was recognised. */
  lastedMs?: number;
}

const WAITING =
  'The crawl is waiting, and will continue automatically. These failures are not counted in the results.';
const SLOWED = 'The crawl has slowed down. Failures that this causes are not counted in the results.';
const WITHOUT_CHECK = 'If the problem is your own site, fix it, or continue without the connectivity check.';

export const HOLD_FIXES = {
  'https-blocked': `Allow port 443 in the firewall, sign in to the network, or use another network. ${WITHOUT_CHECK}`,
  'tls-intercepted': `Use a network without TLS inspection, or ask for this computer to be exempted. ${WITHOUT_CHECK}`,
  'non-public-addresses':
    "A VPN in fake-IP mode does this, and so does a network's login page. Turn that mode off, sign in, or choose another resolver.",
} satisfies Partial<Record<Hold, string>>;

const HOLD_ADVICE: Record<Hold, string> = {
  offline: `${WAITING} If the network is up, pause, and choose another resolver in the network settings.`,
  'resolver-strain': 'The crawl has slowed down, and repeats a failed DNS query before counting it.',
  'non-public-addresses': `${WAITING} ${HOLD_FIXES['non-public-addresses']}`,
  'names-denied': `${WAITING} If it lasts, pause, and choose another resolver in the network settings.`,
  'same-address': `${WAITING} A network's login page or block page does this. Sign in, or choose another resolver.`,
  'requests-lost': `${WAITING} A firewall or a security program may be ending them. If it lasts, use another network.`,
  'https-blocked': `${WAITING} ${HOLD_FIXES['https-blocked']}`,
  'tls-intercepted': `${WAITING} ${HOLD_FIXES['tls-intercepted']}`,
  'no-site-answers': `${WAITING} This network may allow HTTPS only to some hosts, or only through a proxy. If so, use another network.`,
  'slow-link': `${SLOWED} For speed, stop other downloads or use a faster connection.`,
  'lost-connections':
    'The crawl now keeps fewer connections open, and reconnects before it counts a failure.',
  'busy-addresses':
    'Each address gets a limited number of requests a second, so that its server is not overloaded.',
  'provider-slowed': 'It gets fewer requests for a while, and the rest of the list continues.',
  'provider-stopped':
    'The rest of the list continues. If the failures stop, they are not counted. If the provider does not recover, its domains are left unprocessed.',
  'policy-site-down': 'The crawl continues. Site owners cannot read your policy until it is back.',
  cpu: `${SLOWED} For speed, close other busy programs.`,
  resources: SLOWED,
  'not-responding':
    'It may have been suspended, or be unable to write to the database. Check the terminal or window that started it.',
  'disk-full': 'The crawl is waiting. Free some space, and it will continue automatically.',
  'database-locked': 'The crawl is waiting. Close that program, and the crawl will continue automatically.',
};

export function describeHold({ hold, cause }: { hold: Hold | null; cause: string | null }): string | null {
  return hold && [`${INTERRUPTION_TEXT[hold]}.`, cause, HOLD_ADVICE[hold]].filter(Boolean).join(' ');
}

/** For `wait`, which is one of `all`. */
export function holdFor(wait: ProviderWait, all: readonly ProviderWait[]): HoldState {
  const { state, cdn, domains, seconds, stoppedSeconds, testInSeconds } = wait;
  const others = sum(all, (each) => each.domains) - domains;
  const nextTest =
    testInSeconds < 1 ? 'is being tested now' : `is tested again in ${formatDuration(testInSeconds)}`;
  const sentences = [
    `${plural(domains, 'domain is', 'domains are')} waiting for ${cdn ? CDN_NAMES[cdn] : 'one hosting provider'}`,
    state === 'stopped'
      ? `. It has been failing for ${formatDuration(stoppedSeconds)}, and ${nextTest}.`
      : `, which needs about ${formatDuration(seconds)} more.`,
    others > 0 ? ` ${plural(others, 'more domain is', 'more domains are')} waiting for other servers.` : '',
  ];
  return { hold: PROVIDER_HOLD[state], cause: sentences.join(''), lastedMs: 1_000 * stoppedSeconds };
}

/** How the operator can tell a waiting crawl that the network is fine. */
export type Override = 'skip-check' | 'confirm-failures';

export const OVERRIDES: Partial<Record<Hold, Override>> = {
  'https-blocked': 'skip-check',
  'tls-intercepted': 'skip-check',
  'no-site-answers': 'confirm-failures',
  'non-public-addresses': 'confirm-failures',
  'names-denied': 'confirm-failures',
  'same-address': 'confirm-failures',
  'requests-lost': 'confirm-failures',
};

/** Those in which no new domain is checked. */
export const WAITING_HOLDS: ReadonlySet<Hold> = new Set([
  ...(Object.keys(OVERRIDES) as Hold[]),
  'offline',
  'disk-full',
  'database-locked',
]);

export interface Interruption {
  kind: InterruptionKind;
  startedAt: string;
  endedAt: string | null;
}
