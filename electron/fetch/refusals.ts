import { cdnSignsIn } from '../../shared/census/cdn-headers';
import { headerValues, type Failure } from '../../shared/probes/trace';
import type { Refusal } from '../health/address-limit';
import type { HttpResponse } from '../net/http/http-exchange';

export type RefusalKind = Pick<Refusal, 'mayBeBan' | 'retryAfterMs'>;

/** A 503's is often about one site's maintenance, and must not hold up all the others for long. */
const LONGEST_WAIT_MS = { 429: 3_600_000, 503: 120_000 };

/** Whether a response is how a server limits a client. */
export function refusalInResponse({ status, headers }: HttpResponse, wallNow: number): RefusalKind | null {
  if (status !== 429 && status !== 503) return null;
  const header = (name: string): string | undefined => headerValues(headers, name)[0]?.trim();
  // A challenge is a site's policy, whatever our pace.
  if (cdnSignsIn(headers).firewall) return null;
  const retryAfter = header('retry-after') ?? '';
  // A date is counted from the server's own clock, where it gives that.
  const untilDate = Date.parse(retryAfter) - (Date.parse(header('date') ?? '') || wallNow);
  const askedMs = /^\d+$/.test(retryAfter) ? 1_000 * Number(retryAfter) : untilDate || 0;
  return {
    mayBeBan: status === 429 && askedMs > 0,
    retryAfterMs: Math.min(askedMs, LONGEST_WAIT_MS[status]),
  };
}

/** Whether a failure is a lost connection or a missing response. `wasAnswered` says that the server spoke, and something else went wrong. */
export function refusalInFailure({ detail }: Failure, wasAnswered: boolean): RefusalKind | null {
  if (wasAnswered) return null;
  const isTcp = detail === 'connect' || detail === 'refused' || detail === 'unreachable';
  return { mayBeBan: isTcp, retryAfterMs: 0 };
}
