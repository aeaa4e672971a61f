import { useState } from 'react';
import { toast } from '../components/toasts';
import { refreshQueries } from './use-query';

export interface Action<Input extends unknown[]> {
  run: (...input: Input) => void;
  isBusy: boolean;
  error: Error | null;
}

/** Something that changes data. A form shows `error` beside itself; a lone button reports in a toast. */
export function useAction<Input extends unknown[]>(
  work: (...input: Input) => Promise<unknown>,
  reportIn: 'form' | 'toast' = 'toast',
): Action<Input> {
  const [isBusy, setBusy] = useState(false);
  const [error, setError] = useState<Error | null>(null);

  function run(...input: Input): void {
    if (isBusy) return;
    setBusy(true);
    setError(null);
    work(...input)
      .then(refreshQueries, (failure: Error) =>
        reportIn === 'form' ? setError(failure) : toast(failure.message, { tone: 'problem' }),
      )
      .finally(() => setBusy(false));
  }
  return { run, isBusy, error };
}
