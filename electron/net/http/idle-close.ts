// A server closes an idle connection when it likes, and a request can cross that close on the wire.
import { headerValues, type Header } from '../../../shared/probes/trace';

/** For a server's timer that runs a little early or late. */
const MARGIN_MS = 100;
/** A server with a coarse tick closes many at once. Requests that are spread out do not all meet that moment. */
const SPREAD_MS = 200;
/** A server that closes after each reply without saying so does it within this time. */
const JUST_ANSWERED_MS = 10;
const LONGEST_LEAD_MS = 600;
export const LEAST_IDLE_MS = 250;
/** On a shorter path, the two ends' own work hides the round trip. */
const SHORTEST_ROUND_TRIP_MS = 20;

/**
 * How long to hold back a request, so as not to write it while a close is likely to be on its way. Idle
 * timeouts are whole seconds, and a request written less than `leadMs` before one is full arrives too late.
 * `jitter` is a random number below 1.
 */
export function waitForLikelyClose(idleMs: number, leadMs: number, jitter: number): number {
  if (idleMs < JUST_ANSWERED_MS) return JUST_ANSWERED_MS - idleMs;
  const timeoutMs = Math.max(1, Math.ceil((idleMs - MARGIN_MS) / 1000)) * 1000;
  const isLikely = idleMs > timeoutMs - Math.min(leadMs, LONGEST_LEAD_MS) - MARGIN_MS;
  return isLikely ? timeoutMs + MARGIN_MS + jitter * SPREAD_MS - idleMs : 0;
}

/** Whether a request would reach the server too near its idle timeout. */
export function outlivesTimeout(idleMs: number, roundTripMs: number, timeoutMs: number): boolean {
  return idleMs + roundTripMs + MARGIN_MS > timeoutMs;
}

/**
 * The timeout that a reply's headers give. lighttpd gives none, and sweeps on a tick of its own, even past
 * requests that it has yet to read. No moment after its shortest setting can be known to be safe.
 */
export function timeoutToldBy(headers: readonly Header[]): number {
  const seconds = /\btimeout=(\d+)/i.exec(headerValues(headers, 'keep-alive').join())?.[1];
  const sweeps = headerValues(headers, 'server').some((server) => server.startsWith('lighttpd'));
  return Number(seconds ?? (sweeps ? 1 : Infinity)) * 1000;
}

/** The timeout behind a close that was seen, since a server with a coarse tick closes up to a second after it. */
export function timeoutShownBy(closedAfterMs: number, leastRoundTripMs: number): number {
  const seconds = Math.floor((closedAfterMs + MARGIN_MS) / 1000);
  // On a very short path, a crossing is too rare to be worth a second handshake.
  return seconds > 0 && leastRoundTripMs >= SHORTEST_ROUND_TRIP_MS ? seconds * 1000 : Infinity;
}

/** A used connection's end, with no byte of a reply. */
export interface SilentEnd {
  idleMs: number;
  afterWriteMs: number;
}

/** Whether the close had left before the request could arrive. `leastRoundTripMs` must not be too high. */
export function crossedRequest({ idleMs, afterWriteMs }: SilentEnd, leastRoundTripMs: number): boolean {
  return (
    idleMs >= LEAST_IDLE_MS && leastRoundTripMs >= SHORTEST_ROUND_TRIP_MS && afterWriteMs < leastRoundTripMs
  );
}
