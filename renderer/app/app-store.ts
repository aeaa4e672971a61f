import { skipToken, useQuery } from '@tanstack/react-query';
import { createContext, use } from 'react';
import { create } from 'zustand';
import { IDLE_SNAPSHOT, type AppInfo, type LiveSnapshot, type WorkspaceName } from '../../shared/api/console';
import { api, ONCE, queryClient, refreshQueries, setWorkspace, useConnection } from '../api/client';
import { clearToasts } from '../components/toasts';
import { forgetDrafts, forgetResults } from './drafts';
import { go } from './route';
import { closeDialog } from '../components/dialogs';

/** `entry` goes up with each change of workspace or data folder. */
export const useApp = create(() => ({ entry: 0, isPaletteOpen: false }));

export const InfoContext = createContext<AppInfo | undefined>(undefined);

/** For screens, which are shown only once it is known. */
export function useInfo(): AppInfo {
  return use(InfoContext) as AppInfo;
}

// The host pushes it, so it is never asked for.
const LIVE_KEY = ['live'];
queryClient.setQueryDefaults(LIVE_KEY, { queryFn: skipToken, gcTime: Infinity, ...ONCE });

export function useLive<Part>(select: (live: LiveSnapshot) => Part): Part {
  return useQuery({ queryKey: LIVE_KEY, initialData: IDLE_SNAPSHOT, select }).data;
}

export function useIsDemo(): boolean {
  return useConnection((connection) => connection.workspace === 'demo');
}

/** Nothing of one workspace, or one data folder, is left on the screen of another. */
export function enterWorkspace(workspace: WorkspaceName): void {
  forgetDrafts();
  clearToasts();
  closeDialog();
  queryClient.removeQueries();
  useApp.setState(({ entry }) => ({ entry: entry + 1 }));
  setWorkspace(workspace);
}

async function watch(signal: AbortSignal): Promise<void> {
  for await (const snapshot of await api.app.watch(undefined, { signal })) {
    const before = queryClient.getQueryData<LiveSnapshot>(LIVE_KEY);
    queryClient.setQueryData(LIVE_KEY, snapshot);
    if (before?.revision && snapshot.removals !== before.removals) forgetResults();
    if (snapshot.revision !== before?.revision) void refreshQueries();
  }
  // The stream ends when the host switches to another data folder.
  if (!signal.aborted) enterWorkspace('own');
}

async function obey(signal: AbortSignal): Promise<void> {
  for await (const command of await api.app.commands(undefined, { signal })) {
    if (command.kind === 'palette') useApp.setState({ isPaletteOpen: true });
    else go(...command.route.split('/'));
  }
}

/** Follows the host's streams, across reconnections and changes of workspace. */
export function followHost(): void {
  let following = new AbortController();
  useConnection.subscribe(({ status }) => {
    following.abort();
    following = new AbortController();
    // A stream that breaks shows as a lost connection, so its error needs no report of its own.
    if (status === 'open') void Promise.allSettled([watch, obey].map((follow) => follow(following.signal)));
  });
}

export function switchWorkspace(): void {
  enterWorkspace(useConnection.getState().workspace === 'demo' ? 'own' : 'demo');
  go('crawls');
}
