import { createTanstackQueryUtils } from '@orpc/tanstack-query';
import { QueryClient, notifyManager, onlineManager, type Query } from '@tanstack/react-query';
import { api, useConnection } from './connection';

export const queries = createTanstackQueryUtils(api);

// What leaves the screen is forgotten, so that a removed card lingers in no cache.
export const queryClient = new QueryClient({
  defaultOptions: {
    // A query that was cut off waits for the connection, and the screen keeps what it showed.
    queries: { gcTime: 0, retry: () => useConnection.getState().status !== 'open' },
    mutations: { gcTime: 0, networkMode: 'always' },
  },
});

// By default an answer reaches the screen a timer later, and so after the code that awaited it.
notifyManager.setScheduler(queueMicrotask);

// What matters is the connection to Canvass, and not whether the machine is online.
onlineManager.setOnline(false);
onlineManager.setEventListener((setOnline) =>
  useConnection.subscribe(({ status }) => setOnline(status === 'open')),
);

/** For what is costly, or depends on its input alone. It is asked again only for another input. */
export const ONCE = { staleTime: Infinity, meta: { isAskedOnce: true } };

let latestRefresh: Promise<void>;

/** Stored data may have changed. Resolves once the screen has the new data. */
export async function refreshQueries(): Promise<void> {
  const filter = { predicate: ({ meta }: Query) => !meta?.isAskedOnce };
  // An answer that is on its way may be from before the change.
  latestRefresh = queryClient.cancelQueries(filter).then(() => queryClient.invalidateQueries(filter));
  // A later refresh cancels this one, which then ends with the old data.
  let awaited;
  while (awaited !== latestRefresh) await (awaited = latestRefresh);
}
