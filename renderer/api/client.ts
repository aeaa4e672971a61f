import { createORPCClient, type ClientLink } from '@orpc/client';
import { RPCLink as PortLink } from '@orpc/client/message-port';
import { RPCLink as SocketLink } from '@orpc/client/websocket';
import type { ContractRouterClient } from '@orpc/contract';
import { createTanstackQueryUtils } from '@orpc/tanstack-query';
import { QueryClient, notifyManager, onlineManager, type Query } from '@tanstack/react-query';
import { create } from 'zustand';
import { PORT_CHANNEL, WORKSPACE_HEADER, type WorkspaceName } from '../../shared/api/console';
import type { contract } from '../../shared/api/contract';

interface Connection {
  status: 'connecting' | 'open' | 'lost';
  workspace: WorkspaceName;
}

const RETRY_MS = 2_000;
/** Longer than the slowest honest call, which downloads a list. A call on a dead port would hang for ever. */
const CALL_DEADLINE_MS = 600_000;
const STREAMS = new Set(['watch', 'commands']);

export const useConnection = create<Connection>(() => ({
  status: 'connecting',
  workspace: sessionStorage.getItem('workspace') === 'demo' ? 'demo' : 'own',
}));

export function setWorkspace(workspace: WorkspaceName): void {
  sessionStorage.setItem('workspace', workspace);
  useConnection.setState({ workspace });
}

let link: ClientLink<object> | null = null;
let retry: number | undefined;

export const api: ContractRouterClient<typeof contract> = createORPCClient({
  call: async (path, input, options) => {
    const lost = new Error(
      'The connection to Canvass is lost. What you typed is kept; try again when it is back.',
    );
    if (!link) throw lost;
    const deadline = STREAMS.has(path.at(-1) ?? '') ? null : AbortSignal.timeout(CALL_DEADLINE_MS);
    const signal = AbortSignal.any([options.signal, deadline].filter((each) => each instanceof AbortSignal));
    return link.call(path, input, { ...options, signal }).catch((error: unknown) => {
      throw link ? error : lost;
    });
  },
});

const headers = (): Record<string, string> => ({ [WORKSPACE_HEADER]: useConnection.getState().workspace });

function opened(newLink: ClientLink<object>): void {
  link = newLink;
  useConnection.setState({ status: 'open' });
}

// The client library rejects a call's inner promise too when its connection closes. Its caller is told of that already.
window.addEventListener('unhandledrejection', (event) => {
  if (!link && (event.reason as Error | undefined)?.name === 'AbortError') event.preventDefault();
});

function closed(): void {
  link = null;
  useConnection.setState({ status: 'lost' });
  retry = window.setTimeout(connect, RETRY_MS);
}

export function connect(): void {
  window.clearTimeout(retry);
  if (location.protocol === 'app:') connectPort();
  else connectSocket();
}

function connectPort(): void {
  const { port1: port, port2: farEnd } = new MessageChannel();
  window.postMessage(PORT_CHANNEL, '*', [farEnd]);
  port.addEventListener('close', closed);
  port.start();
  opened(new PortLink({ port, headers }));
}

function connectSocket(): void {
  // The token leaves the address bar, so that it is in no bookmark or screenshot.
  const given = new URLSearchParams(location.search).get('token');
  if (given) {
    sessionStorage.setItem('token', given);
    history.replaceState(null, '', location.pathname + location.hash);
  }
  const websocket = new WebSocket(
    `ws://${location.host}/api?token=${encodeURIComponent(sessionStorage.getItem('token') ?? '')}`,
  );
  websocket.addEventListener('close', closed);
  websocket.addEventListener('open', () => opened(new SocketLink({ websocket, headers })));
}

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
