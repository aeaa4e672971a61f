// What to tell the user about a fault on our own side. It decides nothing.
import type { Hold, HoldState } from '../../shared/crawls/holds';
import { isLoopback } from '../net/address-guard';
import { describeLostCheck } from './checks';
import { lostChecks, soleFailingAddress, type Outage } from './diagnose';
import type { FailureKind } from './evidence';
import type { HealthMonitor } from './monitor';
import { STATUS, TEST } from './tuning';

const OF_CHECK: Record<Outage['kind'], Hold> = {
  'no-answer': 'offline',
  'non-public': 'non-public-addresses',
  'lost-connection': 'https-blocked',
  'bad-certificate': 'tls-intercepted',
};

const OF_SITES: Partial<Record<FailureKind, Hold>> = {
  'no-answer': 'offline',
  'no-address': 'names-denied',
  'non-public': 'non-public-addresses',
  'no-response': 'requests-lost',
};

export function localHold(health: HealthMonitor, now: number): HoldState | null {
  const { outage, log } = health;
  const { surge } = health.everything;
  if (now - log.ranShortAt < STATUS.shortageShownMs) return { hold: 'resources', cause: null };
  // Until a test or a check has failed, it may be only a run of dead sites.
  const shownAfterMs = STATUS.shownAfterMs + (outage ? 0 : TEST.firstPauseMs);
  if (surge && (surge.misses > 0 || outage) && now - surge.stoppedAt > shownAfterMs) {
    const outageSince = outage && outage.since > -Infinity ? outage.since : now;
    return { ...nameSurge(surge.kind, health), lastedMs: now - Math.min(surge.since, outageSince) };
  }
  return health.isResolverStrained ? { hold: 'resolver-strain', cause: null } : null;
}

/** Once two checks have failed while sites answered. */
export function policySiteHold({ log, checks }: HealthMonitor): HoldState | null {
  const lost = lostChecks(log);
  const failure = lost.filter(({ wasSiteReached }) => wasSiteReached).length > 1 && lost.at(-1)?.failure;
  if (!failure) return null;
  return { hold: 'policy-site-down', cause: describeLostCheck(checks.policyHost ?? '', failure) };
}

function nameSurge(kind: FailureKind, { log, outage, checks, transport }: HealthMonitor): HoldState {
  const address = soleFailingAddress(log);
  if (!OF_SITES[kind] && address && !isLoopback(address)) return { hold: 'same-address', cause: null };
  const hold = outage ? OF_CHECK[outage.kind] : (OF_SITES[kind] ?? 'no-site-answers');
  if (hold === 'offline') return { hold, cause: transport.resolvers.describeSilence() };
  if (hold === 'non-public-addresses' || hold === 'names-denied') return { hold, cause: null };
  const check = outage?.failure && describeLostCheck(checks.policyHost ?? '', outage.failure);
  return { hold, cause: [check, describeProxy(process.env)].filter(Boolean).join(' ') || null };
}

/** Its value is not repeated, since it can hold a password. */
function describeProxy(environment: NodeJS.ProcessEnv): string | undefined {
  const name = Object.keys(environment).find((key) => /^(https?|all)_proxy$/i.test(key) && environment[key]);
  return name && `${name} is set, but Canvass does not support proxies.`;
}
