import { Resolver } from 'node:dns';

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

/** Single DNS queries, each sent once and waited for in full. */
export class DnsClient {
  servers: string[] = [];
  private preferred = 0;
  private readonly idle: Resolver[] = [];
  private readonly busy = new Set<Resolver>();

  constructor(private readonly fixedServer: string | null) {
    this.readServers();
  }

  /** The system's resolvers change with the network. */
  readServers(): void {
    this.servers = this.fixedServer ? [this.fixedServer] : new Resolver().getServers();
  }

  /** Later attempts move on through the system's other resolvers. Returns a function that cancels the query. */
  query(name: string, family: 4 | 6, attempt: number, onReply: (reply: DnsReply) => void): () => void {
    const index = (this.preferred + (attempt >> 1)) % Math.max(1, this.servers.length);
    const resolver = this.idle.pop() ?? new Resolver({ timeout: QUERY_TIMEOUT_MS, tries: 1 });
    // c-ares shortens its timeout to fit the replies that it has seen, and then gives up on a slow name
    // after a second. Emptying the server list makes it forget them.
    resolver.setServers([]);
    resolver.setServers(this.servers.slice(index, index + 1));
    this.busy.add(resolver);

    let open = true;
    resolver[family === 4 ? 'resolve4' : 'resolve6'](
      name,
      (error: NodeJS.ErrnoException | null, addresses: string[]) => {
        this.busy.delete(resolver);
        this.idle.push(resolver);
        if (!open) return;
        open = false;
        const reply: DnsReply =
          error || addresses.length === 0
            ? replyFor(error?.code ?? 'ENODATA')
            : { kind: 'addresses', addresses };
        if (isAnswer(reply)) this.preferred = index;
        onReply(reply);
      },
    );
    return () => {
      if (open) resolver.cancel();
      open = false;
    };
  }

  close(): void {
    for (const resolver of this.busy) resolver.cancel();
  }
}
