import type { Connection } from '../net/http/connection';
import type { Fetching } from './fetching';

/** One domain's connections, one for each host. While it has any, it holds a place among the open sites. */
export class SiteConnections {
  private readonly byHost = new Map<string, Connection>();
  private hasPlace = false;

  constructor(private readonly parts: Fetching) {}

  async takePlace(isFirstRequest: boolean): Promise<void> {
    if (this.hasPlace) return;
    await this.parts.openSites.acquire(isFirstRequest);
    this.hasPlace = true;
  }

  kept(host: string): Connection | null {
    const open = this.byHost.get(host);
    if (!open) return null;
    if (open.isUsable && !this.parts.health.brokeSince(open.idleSince)) return open;
    open.close();
    this.byHost.delete(host);
    return null;
  }

  add(host: string, open: Connection): void {
    this.byHost.set(host, open);
  }

  /** For a domain that has to wait for a verdict. */
  leavePlaceIfUnused(): void {
    if (![...this.byHost.keys()].some((host) => this.kept(host))) this.close();
  }

  close(): void {
    for (const connection of this.byHost.values()) connection.close();
    this.byHost.clear();
    if (this.hasPlace) this.parts.openSites.release();
    this.hasPlace = false;
  }
}
