// What to tell the user about a surge of everything. It decides nothing.
import type { Hold, HoldState } from '../../shared/crawls/holds';
import { isLoopback } from '../net/address-guard';
import type { Transport } from '../net/transport';
import { describeLostCheck } from './checks';
import { soleFailingAddress, type Outage } from './diagnose';
import type { FailureKind } from './evidence';
import type { Observations } from './observations';
import type { Surge } from './surge';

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

interface Surroundings extends Pick<Transport, 'resolvers'> {
  log: Observations;
  outage: Outage | null;
  policyHost: string | null;
}

export function nameFault({ kind }: Surge, { log, outage, policyHost, resolvers }: Surroundings): HoldState {
  const address = soleFailingAddress(log);
  if (!OF_SITES[kind] && address && !isLoopback(address)) return { hold: 'same-address', cause: null };
  const hold = outage ? OF_CHECK[outage.kind] : (OF_SITES[kind] ?? 'no-site-answers');
  if (hold === 'offline') return { hold, cause: resolvers.describeSilence() };
  if (hold === 'non-public-addresses' || hold === 'names-denied') return { hold, cause: null };
  const check = outage?.failure && describeLostCheck(policyHost ?? '', outage.failure);
  return { hold, cause: [check, describeProxy(process.env)].filter(Boolean).join(' ') || null };
}

/** Its value is not repeated, since it can hold a password. */
function describeProxy(environment: NodeJS.ProcessEnv): string | undefined {
  const name = Object.keys(environment).find((key) => /^(https?|all)_proxy$/i.test(key) && environment[key]);
  return name && `${name} is set, but Canvass does not support proxies.`;
}
