import { STEP_TIME_MS } from '../../../shared/census/method';
import { lookUp } from '../dns/look-up';
import type { ConnectEnd, ConnectPlan } from '../tls/connect';
import type { Transport } from '../transport';

const CONNECT_MS = 15_000;

export class NetworkOptedOut extends Error {}

/** A connection for what is fetched outside the method. It goes by the same network settings and address guard as a crawl. */
export async function connectTo<Opened>(
  transport: Transport,
  host: string,
  open: (plan: ConnectPlan) => Promise<ConnectEnd<Opened>>,
): Promise<Opened> {
  const { ask, permits, excludes } = transport;
  const found = await lookUp(ask, {
    name: host,
    family: 4,
    limitMs: STEP_TIME_MS,
    usesBoth: transport.mayReachIpv6(),
  });
  if (found.kind !== 'addresses') throw new Error(found.failure.message);
  let excluded: string | undefined;
  const usable = (all: readonly string[] = []): string[] => {
    excluded ??= all.find(excludes);
    return all.filter((address) => permits(address) && !excludes(address));
  };
  const moreAddresses = async (): Promise<string[]> => usable((await found.rest?.()) ?? []);
  const addresses = usable(found.addresses);
  if (addresses.length === 0 && (await moreAddresses()).length === 0)
    throw excluded
      ? new NetworkOptedOut(`${host} is at ${excluded}, which is on the opt-out list.`)
      : new Error(`${host} resolves only to non-public addresses.`);
  const end = await open({ host, addresses, moreAddresses, limitMs: CONNECT_MS });
  if (end.kind === 'connected') return end.opened;
  throw new Error(end.kind === 'failure' ? end.failure.message : 'This computer has no free socket.');
}
