import type { Cancel } from '../../base/clock';
import type { AwakeClock } from '../awake-clock';
import type { Query } from './dns-batches';
import { isAnswer, type DnsAnswer, type DnsClient, type DnsReply } from './dns-client';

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
        dns.query(name, family, attempt, (reply: DnsReply) => {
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
