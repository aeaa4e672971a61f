import { Resolver } from 'node:dns';
import { isLinkLocal, queryLinkLocal, withZones } from './link-local-dns';

export type DnsReply =
  | { kind: 'addresses'; addresses: string[] }
  | { kind: 'no-such-name' }
  | { kind: 'no-data' }
  /** The resolver answered with an error: the zone's fault, or its own. */
  | { kind: 'failed'; code: string }
  | { kind: 'silent' }
  /** The query never reached a resolver. */
  | { kind: 'unsent'; code: string };

export type DnsAnswer = Extract<DnsReply, { kind: 'addresses' | 'no-such-name' | 'no-data' }>;

/** The most that c-ares allows. */
const QUERY_TIMEOUT_MS = 5_000;

export function isAnswer(reply: DnsReply): reply is DnsAnswer {
  return reply.kind === 'addresses' || reply.kind === 'no-such-name' || reply.kind === 'no-data';
}

function replyFor(code: string): DnsReply {
  if (code === 'ENOTFOUND' || code === 'EBADNAME') return { kind: 'no-such-name' };
  if (code === 'ENODATA') return { kind: 'no-data' };
  if (code === 'ETIMEOUT' || code === 'ECANCELLED') return { kind: 'silent' };
  return {
    kind: ['ESERVFAIL', 'EREFUSED', 'EFORMERR', 'ENOTIMP', 'EBADRESP'].includes(code) ? 'failed' : 'unsent',
    code,
  };
}

type OnEnd = (code: string | null, addresses: string[]) => void;

/** Single DNS queries, each sent once and waited for in full. */
export class DnsClient {
  servers: string[] = [];
  private preferred = 0;
  private readonly idle: Resolver[] = [];
  /** What ends each open query. */
  private readonly open = new Set<() => void>();

  constructor(private readonly fixedServer: string | null) {
    this.readServers();
  }

  /** The system's resolvers change with the network. */
  readServers(): void {
    this.servers = (this.fixedServer ? [this.fixedServer] : new Resolver().getServers()).flatMap(withZones);
  }

  describeSilence(): string {
    return this.servers.length > 0
      ? `No resolver answers at ${this.servers.join(' or ')}.`
      : 'The system names no resolver.';
  }

  /** Later attempts move on through the system's other resolvers. Returns a function that cancels the query. */
  query(name: string, family: 4 | 6, attempt: number, onReply: (reply: DnsReply) => void): () => void {
    const index = (this.preferred + (attempt >> 1)) % Math.max(1, this.servers.length);
    const server = this.servers[index];
    let isWanted = true;
    const onEnd: OnEnd = (code, addresses) => {
      this.open.delete(stop);
      if (!isWanted) return;
      const reply: DnsReply =
        code || addresses.length === 0 ? replyFor(code ?? 'ENODATA') : { kind: 'addresses', addresses };
      if (isAnswer(reply)) this.preferred = index;
      onReply(reply);
    };
    const stop =
      server && isLinkLocal(server)
        ? queryLinkLocal(server, { name, family, timeoutMs: QUERY_TIMEOUT_MS }, onEnd)
        : this.queryThroughNode(server, name, family, onEnd);
    this.open.add(stop);
    return () => {
      isWanted = false;
      if (this.open.delete(stop)) stop();
    };
  }

  close(): void {
    for (const stop of this.open) stop();
  }

  private queryThroughNode(
    server: string | undefined,
    name: string,
    family: 4 | 6,
    onEnd: OnEnd,
  ): () => void {
    const resolver = this.idle.pop() ?? new Resolver({ timeout: QUERY_TIMEOUT_MS, tries: 1 });
    // c-ares shortens its timeout to fit the replies that it has seen, and then gives up on a slow name
    // after a second. Emptying the server list makes it forget them.
    resolver.setServers([]);
    resolver.setServers(server ? [server] : []);
    resolver[family === 4 ? 'resolve4' : 'resolve6'](
      name,
      (error: NodeJS.ErrnoException | null, addresses: string[] = []) => {
        this.idle.push(resolver);
        onEnd(error?.code ?? null, addresses);
      },
    );
    return () => resolver.cancel();
  }
}
