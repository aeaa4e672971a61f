import { on, type EventEmitter } from 'node:events';

/** An emitter's events as a stream, which ends quietly when the caller leaves or the emitter closes. */
export async function* eventsOf<T>(
  emitter: EventEmitter,
  name: string,
  signal: AbortSignal | undefined,
): AsyncGenerator<T> {
  try {
    for await (const [event] of on(emitter, name, { signal, close: ['closed'] })) yield event as T;
  } catch (error) {
    if (!signal?.aborted) throw error;
  }
}
