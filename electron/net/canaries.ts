import { randomBytes } from 'node:crypto';
import { isAnswer, type DnsClient } from './dns/dns-client';
import type { Clock } from '../base/clock';

/** A run of lost canaries this long is an outage, and no longer a matter of chance. */
const OUTAGE_MS = 1_500;
const MOST_FORGED = 256;

/** No cache can hold this name, so an answer, "no such name" included, has come from beyond the resolver. */
export function canaryName(): string {
  return `canvass-${randomBytes(10).toString('hex')}.com`;
}

/** Queries whose only purpose is to show that the network works. */
export class Canaries {
  lastSentAt = -Infinity;
  /** When the newest one that was answered had been sent. */
  provenAt = -Infinity;
  /** When the oldest one since then was sent. */
  unansweredSince: number | null = null;
  lastOutageEnd = -Infinity;
  /** The addresses that the resolver gave for them, where it should have given none. */
  readonly forged = new Set<string>();
  private sent = 0;
  private lastAnswered = 0;
  private hasSeenNoSuchName = false;

  constructor(
    private readonly dns: Pick<DnsClient, 'query'>,
    private readonly clock: Clock,
    private readonly onAnswer: (lost: number, sentAt: number) => void,
  ) {}

  send(): void {
    const number = ++this.sent;
    const sentAt = (this.lastSentAt = this.clock.now());
    this.unansweredSince ??= sentAt;
    this.dns.query(canaryName(), 4, number - this.lastAnswered - 1, (reply) => {
      // A resolver that begins to give addresses for names that do not exist is a network's login page.
      const isHijacked = reply.kind === 'addresses' && this.hasSeenNoSuchName;
      if (!isAnswer(reply) || isHijacked || number < this.lastAnswered) return;
      this.hasSeenNoSuchName ||= reply.kind === 'no-such-name';
      if (reply.kind === 'addresses' && this.forged.size < MOST_FORGED)
        for (const address of reply.addresses) this.forged.add(address);
      const endsOutage = sentAt - (this.unansweredSince ?? sentAt) > OUTAGE_MS;
      if (endsOutage) this.lastOutageEnd = sentAt;
      // Those that an outage swallowed say nothing about how the resolver does now.
      const lost = endsOutage ? 0 : number - this.lastAnswered - 1;
      this.lastAnswered = number;
      this.provenAt = sentAt;
      this.unansweredSince = null;
      this.onAnswer(lost, sentAt);
    });
  }
}
