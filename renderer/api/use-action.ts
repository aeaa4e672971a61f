import { useMutation } from '@tanstack/react-query';
import { useId } from 'react';
import { toastError } from '../components/toasts';
import { queryClient, refreshQueries } from './queries';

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
  const mutationKey = [useId()];
  const { mutate, isPending, error } = useMutation({
    mutationKey,
    mutationFn: (input: Input) => work(...input),
    onSuccess: () => void refreshQueries(),
    onError: reportIn === 'toast' ? toastError : undefined,
  });
  return {
    run: (...input) => queryClient.isMutating({ mutationKey }) === 0 && mutate(input),
    isBusy: isPending,
    error: reportIn === 'form' ? error : null,
  };
}
