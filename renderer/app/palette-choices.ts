import {
  BellOff,
  FlaskConical,
  Inbox,
  Moon,
  Pause,
  Play,
  Plus,
  ScanSearch,
  type LucideIcon,
} from 'lucide-react';
import { SCREENS, THEMES, screenTitle } from '../../shared/console';
import { api } from '../api/connection';
import { lookUp } from '../screens/desk/look-up';
import { startProbe } from '../screens/probe/probe-store';
import { enterWorkspace, reloadInfo, useIsDemo, useLive } from './app-store';
import { setDraft } from './drafts';
import { go } from './route';
import { SCREEN_ICONS } from './Sidebar';

export interface Choice {
  label: string;
  icon: LucideIcon;
  run: () => unknown;
}

export function domainChoices(text: string): Choice[] {
  if (!/^\S+\.\S+$/.test(text)) return [];
  function optOut(): void {
    setDraft('opt-out-names', text);
    go('desk', 'opt-outs');
  }
  return [
    { label: `Probe ${text}`, icon: ScanSearch, run: () => startProbe(text) },
    { label: `Look up ${text}`, icon: Inbox, run: () => lookUp(text) },
    { label: `Opt out ${text}…`, icon: BellOff, run: optOut },
  ];
}

export function useCommands(): Choice[] {
  const isDemo = useIsDemo();
  const runningId = useLive((live) => live.running?.id);
  const pausedId = useLive((live) => live.paused?.id);
  const resume = (id: number): Promise<void> => api.crawls.resume({ id }).then(() => go('crawls', id));

  function switchWorkspace(): void {
    enterWorkspace(isDemo ? 'own' : 'demo');
    go('crawls');
  }
  return [
    { label: 'New crawl', icon: Plus, run: () => go('crawls', 'new') },
    { label: 'New case from an email', icon: Inbox, run: () => go('desk', 'cases', 'new') },
    ...(runningId
      ? [{ label: `Pause crawl ${runningId}`, icon: Pause, run: () => api.crawls.pause({ id: runningId }) }]
      : []),
    ...(pausedId ? [{ label: `Resume crawl ${pausedId}`, icon: Play, run: () => resume(pausedId) }] : []),
    ...SCREENS.map((screen) => ({
      label: `Go to ${screenTitle(screen)}`,
      icon: SCREEN_ICONS[screen],
      run: () => go(screen),
    })),
    { label: isDemo ? 'Leave the demo' : 'Open the demo', icon: FlaskConical, run: switchWorkspace },
    ...THEMES.map((theme) => ({
      label: `Use the ${theme} theme`,
      icon: Moon,
      run: () => api.settings.setTheme(theme).then(() => reloadInfo()),
    })),
  ];
}
