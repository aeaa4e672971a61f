import { Resolver } from 'node:dns';
import type { Cancel, Clock } from '../../base/clock';
import type { Family } from '../address-guard';
import type { AwakeClock } from '../awake-clock';
import { DnsBatches, type OnQueryEnd, type Query } from './dns-batches';
import { isLinkLocal, queryDirectly, withZones } from './direct-dns';
import { askWindows, isPlaceholder } from './windows-resolvers';

type DnsAnswer = { kind: 'addresses'; addresses: string[] } | { kind: 'no-such-name' } | { kind: 'no-data' };

type DnsReply =
  | DnsAnswer
  /** The resolver answered with an error: the zone's fault, or its own. */
  | { kind: 'failed'; code: string }
  | { kind: 'silent' }
  /** The answer did not fit, and needs TCP. */
  | { kind: 'cut' }
  /** The query never reached a resolver, or lost its socket. It says nothing of the name. */
  | { kind: 'unsent'; code: string };

function isAnswer(reply: DnsReply): reply is DnsAnswer {
  return reply.kind === 'addresses' || reply.kind === 'no-such-name' || reply.kind === 'no-data';
}

function replyFor(code: string): DnsReply {
  if (code === 'ENOTFOUND' || code === 'EBADNAME') return { kind: 'no-such-name' };
  if (code === 'ETRUNCATED') return { kind: 'cut' };
  if (code === 'ENODATA') return { kind: 'no-data' };
  if (code === 'ETIMEOUT' || code === 'ECANCELLED') return { kind: 'silent' };
  return {
    kind: ['ESERVFAIL', 'EREFUSED', 'EFORMERR', 'ENOTIMP', 'EBADRESP'].includes(code) ? 'failed' : 'unsent',
    code,
  };
}

/** After two queries in vain, the third shows whether the resolver cuts its answer short. */
const DIRECT_ATTEMPT = 2;

/** Single DNS queries, each sent once and waited for in full. */
export class DnsClient {
  servers: string[] = [];
  /** Set while the system is being asked for its resolvers. Queries should wait for it. */
  ready: Promise<void> | null = null;
  private preferred = 0;
  private readonly batches = new DnsBatches();
  /** What ends each open query. */
  private readonly open = new Set<() => void>();

  constructor(
    private readonly fixedServer: string | null,
    private readonly clock: Clock,
  ) {
    this.readServers();
  }

  /** The system's resolvers change with the network. */
  readServers(): void {
    const servers = this.fixedServer ? [this.fixedServer] : new Resolver().getServers();
    if (this.fixedServer || !isPlaceholder(servers)) return void (this.servers = servers.flatMap(withZones));
    this.ready ??= askWindows().then((found) => {
      this.servers = (found.length > 0 ? found : servers).flatMap(withZones);
      this.ready = null;
    });
  }

  describeSilence(): string {
    return this.servers.length > 0
      ? `No resolver answers at ${this.servers.join(' or ')}.`
      : 'The system names no resolver.';
  }

  /** Later attempts move on through the system's other resolvers. Returns a function that cancels the query. */
  query(name: string, family: Family, attempt: number, onReply: (reply: DnsReply) => void): () => void {
    const index = (this.preferred + (attempt >> 1)) % Math.max(1, this.servers.length);
    const server = this.servers[index];
    let isWanted = true;
    const onEnd: OnQueryEnd = (code, addresses) => {
      this.open.delete(stop);
      if (!isWanted) return;
      const reply: DnsReply =
        code || addresses.length === 0 ? replyFor(code ?? 'ENODATA') : { kind: 'addresses', addresses };
      if (isAnswer(reply)) this.preferred = index;
      onReply(reply);
    };
    const stop =
      server && (isLinkLocal(server) || attempt === DIRECT_ATTEMPT)
        ? queryDirectly(server, { name, family }, this.clock, onEnd)
        : this.batches.query(server, { name, family }, onEnd);
    this.open.add(stop);
    return () => {
      isWanted = false;
      if (this.open.delete(stop)) stop();
    };
  }

  close(): void {
    for (const stop of this.open) stop();
  }
}

export type RoundEnd =
  /** `ms` is the answering query's own time: what the resolver lost before it is not the site's to pay. */
  | { kind: 'answered'; answer: DnsAnswer; lost: number; ms: number }
  /** `asked` leaves out the queries that were `unsent`, and `lost` counts silent ones beside an error. With `isCut`, the resolver failed to deliver its answer. */
  | { kind: 'unanswered'; asked: number; lost: number; code: string | null; isCut: boolean };

export interface Question extends Query {
  limitMs: number;
  /** Called when a query has to be repeated. */
  onSlow?: () => void;
}

const QUERIES = 5;
const AFTER_SILENCE_MS = 800;
const AFTER_ERROR_MS = 100;

/** Repeats a query until one is answered, all have failed, or the time is up. Earlier ones stay open. */
export function askRound(
  dns: Pick<DnsClient, 'query'>,
  clock: AwakeClock,
  { name, family, limitMs, onSlow }: Question,
): Promise<RoundEnd> {
  return new Promise((resolve) => {
    const cancels = [clock.after(limitMs, giveUp)];
    let cancelRepeat: Cancel | undefined;
    let sent = 0;
    let ended = 0;
    let unsent = 0;
    let code: string | null = null;
    let isCut = false;

    function finish(end: RoundEnd): void {
      cancelRepeat?.();
      for (const cancel of cancels) cancel();
      resolve(end);
    }

    function giveUp(): void {
      finish({ kind: 'unanswered', asked: sent - unsent, lost: code ? sent - ended : 0, code, isCut });
    }

    function sendNextIn(ms: number): void {
      cancelRepeat?.();
      if (sent < QUERIES) cancelRepeat = clock.after(ms, send);
    }

    function send(): void {
      const attempt = sent++;
      const sentAt = clock.now();
      if (attempt > 0) onSlow?.();
      sendNextIn(AFTER_SILENCE_MS);
      cancels.push(
        dns.query(name, family, attempt, (reply) => {
          if (isAnswer(reply))
            return finish({ kind: 'answered', answer: reply, lost: attempt, ms: clock.waitedSince(sentAt) });
          if (reply.kind === 'unsent') unsent++;
          isCut ||= reply.kind === 'cut';
          if (reply.kind === 'failed') code = reply.code;
          if (++ended === QUERIES) return giveUp();
          if (ended === sent) sendNextIn(AFTER_ERROR_MS * sent);
        }),
      );
    }

    send();
  });
}

/** Null if no answer came. */
export function addressesIn(end: RoundEnd): string[] | null {
  if (end.kind === 'unanswered') return null;
  return end.answer.kind === 'addresses' ? end.answer.addresses : [];
}
