import { create } from 'zustand';
import { IDLE_SNAPSHOT, type AppInfo, type LiveSnapshot, type WorkspaceName } from '../../shared/console';
import { api, setWorkspace, useConnection } from '../api/connection';
import { refreshQueries } from '../api/use-query';
import { clearToasts } from '../components/toasts';
import { forgetDrafts } from './drafts';
import { go } from './route';

interface AppState {
  info: AppInfo | null;
  infoError: Error | null;
  isPaletteOpen: boolean;
}

export const useApp = create<AppState>(() => ({ info: null, infoError: null, isPaletteOpen: false }));
export const useLive = create<LiveSnapshot>(() => IDLE_SNAPSHOT);

/** For screens, which are shown only once it is known. */
export function useInfo(): AppInfo {
  return useApp((app) => app.info) as AppInfo;
}

export function useIsDemo(): boolean {
  return useConnection((connection) => connection.workspace === 'demo');
}

export async function reloadInfo(signal?: AbortSignal): Promise<void> {
  try {
    const info = await api.app.info(undefined, { signal });
    document.documentElement.dataset.theme = info.theme;
    useApp.setState({ info, infoError: null });
  } catch (error) {
    if (!signal?.aborted) useApp.setState({ infoError: error as Error });
  }
}

/** Nothing of one workspace, or one data folder, is left on the screen of another. */
export function enterWorkspace(workspace: WorkspaceName): void {
  forgetDrafts();
  clearToasts();
  useApp.setState({ info: null });
  useLive.setState(IDLE_SNAPSHOT);
  setWorkspace(workspace);
}

async function watch(signal: AbortSignal): Promise<void> {
  for await (const snapshot of await api.app.watch(undefined, { signal })) {
    const before = useLive.getState().revision;
    useLive.setState(snapshot);
    if (before !== '' && snapshot.revision !== before) refreshQueries();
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

/** Keeps these stores current, across reconnections and changes of workspace. */
export function followHost(): void {
  let following = new AbortController();
  useConnection.subscribe(({ status }) => {
    following.abort();
    following = new AbortController();
    // A stream that breaks shows as a lost connection, so its error needs no report of its own.
    if (status === 'open')
      void Promise.allSettled([reloadInfo, watch, obey].map((follow) => follow(following.signal)));
  });
}
