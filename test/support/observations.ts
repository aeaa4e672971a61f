// Logs of observations, written as lists of events. Each event starts at `at`, and ends `ms` later.
import { diagnose } from '../../electron/health/diagnose';
import { Observations } from '../../electron/health/observations';

let serial = 0;

function handshake(
  at,
  endOf,
  { ms = 100, address = `11.0.0.${++serial}`, attempt = 'first', series = 'handshakes' },
) {
  const start = (log) => log[series].start(at, { host: `s${++serial}.com`, address, attempt });
  return { at, ms, start, end: (log, entry) => log.endHandshake(entry, at + ms, endOf(address, ms)) };
}

export const reached = (at, options = {}) =>
  handshake(
    at,
    (address, ms) => ({ kind: 'connected', address, ms, timings: { connectMs: ms / 2 } }),
    options,
  );

export function unreached(at, { detail = 'refused', cause = 'lost', ...options } = {}) {
  const failure = { outcome: options.ms >= 5_000 ? 'timeout' : 'network-error', detail, message: '' };
  return handshake(at, (address) => ({ kind: 'failure', cause, failure, addresses: [address] }), options);
}

export function lookedUp(at, result, { ms = 50, lost = 0, series = 'lookUps' } = {}) {
  return {
    at,
    ms,
    start: (log) => log[series].start(at, { lostQueries: 0 }),
    end: (log, entry) => log.endLookUp(entry, at + ms, result, lost),
  };
}

export function requested(at, result, { ms = 100, address = `11.0.0.${++serial}` } = {}) {
  return {
    at,
    ms,
    start: (log) => log.requests.start(at, { address }),
    end: (log, entry) => log.endRequest(entry, at + ms, result),
  };
}

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** Plays the events up to `now`, and diagnoses after each. An event's `entry` is then its place in the log. */
export function logOf(events, now, state = {}) {
  const log = Object.assign(new Observations(), state);
  const steps = events.flatMap((event) => [
    { at: event.at, run: () => (event.entry = event.start(log)) },
    { at: event.at + event.ms, run: () => event.end(log, event.entry) },
  ]);
  for (const { at, run } of steps.filter((step) => step.at <= now).sort((one, other) => one.at - other.at)) {
    run();
    diagnose(log, at);
  }
  diagnose(log, now);
  return log;
}
