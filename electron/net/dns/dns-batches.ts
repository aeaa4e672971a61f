import { Resolver } from 'node:dns';
import type { Family } from '../address-guard';

export interface Query {
  name: string;
  family: Family;
}

export type OnQueryEnd = (code: string | null, addresses: string[]) => void;

interface Batch {
  server: string | undefined;
  resolver: Resolver;
  /** The queries that are still wanted. */
  open: Set<Query>;
  isShared: boolean;
}

/** The most that c-ares allows. */
export const QUERY_TIMEOUT_MS = 5_000;

/**
 * Queries through c-ares. Those that are sent in one go share a socket, which costs more than they do.
 * Later ones cannot: c-ares fits its timeout to the replies that it has seen, and would give up on a slow name.
 */
export class DnsBatches {
  private readonly idle: Resolver[] = [];
  private filling: Batch | null = null;

  /** Returns a function that gives the query up. */
  query(server: string | undefined, query: Query, onEnd: OnQueryEnd): () => void {
    const batch = this.filling && this.filling.server === server ? this.filling : this.startBatch(server);
    const leave = (): void => {
      if (!batch.open.delete(query) || batch.open.size > 0) return;
      if (this.filling === batch) this.filling = null;
      batch.resolver.cancel();
      this.idle.push(batch.resolver);
    };
    batch.isShared ||= batch.open.size > 0;
    batch.open.add(query);
    batch.resolver[query.family === 4 ? 'resolve4' : 'resolve6'](query.name, (error, addresses = []) => {
      leave();
      // A garbled reply closes the socket under every query, and nothing says whose reply it was.
      const isSocketLost = error?.code === 'EBADRESP' && batch.isShared;
      onEnd(isSocketLost ? 'ECONNRESET' : (error?.code ?? null), addresses);
    });
    return leave;
  }

  private startBatch(server: string | undefined): Batch {
    const resolver = this.idle.pop() ?? new Resolver({ timeout: QUERY_TIMEOUT_MS, tries: 1 });
    // Emptying the server list makes it forget the replies.
    resolver.setServers([]);
    resolver.setServers(server ? [server] : []);
    process.nextTick(() => (this.filling = null));
    return (this.filling = { server, resolver, open: new Set(), isShared: false });
  }
}
