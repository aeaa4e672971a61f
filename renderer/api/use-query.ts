import { useEffect, useEffectEvent, useState } from 'react';
import { create } from 'zustand';
import { useConnection } from './connection';

export interface Query<T> {
  /** While a newer answer is awaited, the older one stays. */
  data: T | undefined;
  error: Error | null;
  isLoading: boolean;
  reload: () => void;
}

const useDataVersion = create(() => 0);

/** Makes every query on the screen ask again. */
export function refreshQueries(): void {
  useDataVersion.setState((version) => version + 1, true);
}

/**
 * Reads from the API whenever `key` changes, and again when stored data may have. A `key` of null asks
 * nothing. With `once`, it asks again only for a new key or connection.
 */
export function useQuery<T>(
  read: (signal: AbortSignal) => Promise<T>,
  key: unknown = [],
  { once = false } = {},
): Query<T> {
  const epoch = useConnection((connection) => connection.epoch);
  const version = useDataVersion();
  const [attempt, setAttempt] = useState(0);
  const request = key === null ? null : JSON.stringify([key, epoch, attempt, once || version]);
  const [answer, setAnswer] = useState<{ request: string; data?: T; error?: Error }>();
  const ask = useEffectEvent(read);

  useEffect(() => {
    if (request === null) return;
    const asking = new AbortController();
    ask(asking.signal).then(
      (data) => asking.signal.aborted || setAnswer({ request, data }),
      (error: Error) => asking.signal.aborted || setAnswer({ request, error }),
    );
    return () => asking.abort();
  }, [request]);

  const isCurrent = answer?.request === request;
  return {
    data: request === null ? undefined : answer?.data,
    error: (isCurrent && answer.error) || null,
    isLoading: request !== null && !isCurrent,
    reload: () => setAttempt(attempt + 1),
  };
}
