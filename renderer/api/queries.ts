import { createTanstackQueryUtils } from '@orpc/tanstack-query';
import { QueryClient, onlineManager, type Query } from '@tanstack/react-query';
import { api, useConnection } from './connection';

export const queries = createTanstackQueryUtils(api);

// What leaves the screen is forgotten, so that a removed card lingers in no cache.
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: { gcTime: 0, retry: false },
    mutations: { gcTime: 0, networkMode: 'always' },
  },
});

// What matters is the connection to Canvass, and not whether the machine is online.
onlineManager.setOnline(false);
onlineManager.setEventListener((setOnline) =>
  useConnection.subscribe(({ status }) => setOnline(status === 'open')),
);

/** For what is costly, or depends on its input alone. It is asked again only for another input. */
export const ONCE = { staleTime: Infinity, meta: { isAskedOnce: true } };

/** Stored data may have changed. An answer that is on its way may be from before that. */
export async function refreshQueries(): Promise<void> {
  const filter = { predicate: ({ meta }: Query) => !meta?.isAskedOnce };
  await queryClient.cancelQueries(filter);
  await queryClient.invalidateQueries(filter);
}
