import type { Failure } from '../../shared/probes/trace';
import type { AwakeClock } from './awake-clock';
import type { DnsAnswer, DnsClient } from './dns/dns-client';
import { askRound, type Question } from './dns/dns-round';
import type { NetworkWatch } from './network-watch';
import type { Clock } from '../base/clock';

type Unresolved = { kind: 'failure'; failure: Failure } | { kind: 'interrupted' };
export type Resolution = { kind: 'addresses'; addresses: string[]; ms: number } | Unresolved;

const MAX_ROUNDS = 8;
/** RFC 8305 §3. */
const IPV6_GRACE_MS = 50;

/** Finds a host's addresses, and reports a DNS failure only when it cannot be the resolver's. */
export class HostResolver {
  constructor(
    private readonly dns: DnsClient,
    private readonly clock: Clock,
    private readonly awake: AwakeClock,
    private readonly watch: NetworkWatch,
    private readonly reachesIpv6: () => boolean,
  ) {}

  async resolve(name: string, limitMs: number, onSlow?: () => void): Promise<Resolution> {
    const alongside = this.reachesIpv6() ? this.askIpv6Once(name) : null;
    const ipv4 = await this.ask({ name, family: 4, limitMs, onSlow });
    const ipv6 = alongside ? await alongside() : [];
    if (ipv4.kind !== 'answered') return ipv4;
    if (ipv4.answer.kind === 'addresses') {
      return { kind: 'addresses', addresses: interleave(ipv4.answer.addresses, ipv6), ms: ipv4.ms };
    }
    if (ipv4.answer.kind === 'no-such-name') return noAddress('The name does not exist (NXDOMAIN).');

    const second = await this.ask({ name, family: 6, limitMs: limitMs - ipv4.ms, onSlow });
    if (second.kind !== 'answered') return second;
    if (second.answer.kind !== 'addresses') return noAddress('The name has no A or AAAA record.');
    return { kind: 'addresses', addresses: second.answer.addresses, ms: ipv4.ms + second.ms };
  }

  private async ask(
    question: Question,
  ): Promise<{ kind: 'answered'; answer: DnsAnswer; ms: number } | Unresolved> {
    let failures = 0;
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const since = this.clock.now();
      const end = await askRound(this.dns, this.awake, question);
      if (end.kind === 'answered') {
        this.watch.resolverAnswered(failures + end.lost);
        return end;
      }
      if (!(await this.watch.vouchesFor(since, 'resolver'))) break;
      failures += end.asked;
      if (!this.watch.loss.rulesOutChance(failures)) continue;
      const code = end.code?.slice(1);
      if (code) return noAddress(`The resolver could not look up the name (${code}).`, code);
      return {
        kind: 'failure',
        failure: { outcome: 'timeout', detail: 'dns', message: 'No DNS answer came in time.' },
      };
    }
    return { kind: 'interrupted' };
  }

  /** Starts a query, and returns a function that collects what it has found after a short grace. */
  private askIpv6Once(name: string): () => Promise<string[]> {
    let deliver!: (addresses: string[]) => void;
    const found = new Promise<string[]>((resolve) => (deliver = resolve));
    const cancel = this.dns.query(name, 6, 0, (reply) =>
      deliver(reply.kind === 'addresses' ? reply.addresses : []),
    );
    return async () => {
      const endGrace = this.clock.after(IPV6_GRACE_MS, () => deliver([]));
      const addresses = await found;
      endGrace();
      cancel();
      return addresses;
    };
  }
}

function noAddress(message: string, code?: string): Unresolved {
  return {
    kind: 'failure',
    failure: { outcome: 'network-error', detail: 'dns', message, ...(code && { code }) },
  };
}

function interleave(first: string[], second: string[]): string[] {
  return [
    ...first.flatMap((address, index) => [address, ...second.slice(index, index + 1)]),
    ...second.slice(first.length),
  ];
}
