import { findRoute } from '../dns/find-route';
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
  const found = await findRoute(transport, host);
  if (found.kind === 'excluded')
    throw new NetworkOptedOut(`${host} is at ${found.address}, which is on the opt-out list.`);
  if (found.kind === 'non-public') throw new Error(`${host} resolves only to non-public addresses.`);
  if (found.kind !== 'public') throw new Error(found.failure.message);
  const end = await open({ host, ...found.route, limitMs: CONNECT_MS });
  if (end.kind === 'connected') return end.opened;
  throw new Error(end.kind === 'failure' ? end.failure.message : 'This computer has no free socket.');
}
