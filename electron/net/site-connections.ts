import { Connection } from './http/connection';
import type { DialEnd } from './tls/connect';
import type { Network } from './network';
import type { RequestRecorder } from './trace-recorder';

export type Opening =
  { kind: 'open'; connection: Connection; ms: number } | Exclude<DialEnd, { kind: 'connected' }>;

/** One domain's connections, one for each host. While it has any, it holds a place among the open sites. */
export class SiteConnections {
  private readonly byHost = new Map<string, Connection>();
  private hasPlace = false;

  constructor(private readonly network: Network) {}

  async takePlace(isFirstRequest: boolean): Promise<void> {
    if (this.hasPlace) return;
    await this.network.openSites.acquire(isFirstRequest);
    this.hasPlace = true;
  }

  kept(host: string): Connection | null {
    const connection = this.byHost.get(host);
    if (!connection) return null;
    if (connection.isUsable && !this.network.judge.brokeSince(connection.idleSince)) return connection;
    connection.close();
    this.byHost.delete(host);
    return null;
  }

  async open(
    host: string,
    addresses: readonly string[],
    limitMs: number,
    recorder?: RequestRecorder,
  ): Promise<Opening> {
    const { awake, history } = this.network;
    const end = await this.network.dial(host, addresses, limitMs, recorder);
    if (end.kind !== 'connected') return end;
    const connection = new Connection(host, end.address, end.socket, awake, history);
    this.byHost.set(host, connection);
    return { kind: 'open', connection, ms: end.ms };
  }

  /** For a domain that has to wait for a verdict. */
  leavePlaceIfUnused(): void {
    if (![...this.byHost.keys()].some((host) => this.kept(host))) this.close();
  }

  close(): void {
    for (const connection of this.byHost.values()) connection.close();
    this.byHost.clear();
    if (this.hasPlace) this.network.openSites.release();
    this.hasPlace = false;
  }
}
