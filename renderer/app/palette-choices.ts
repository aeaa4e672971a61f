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
import { SCREENS, THEMES, screenTitle, type Screen } from '../../shared/api/console';
import { api } from '../api/connection';
import { refreshQueries } from '../api/queries';
import { lookUp } from '../screens/desk/look-up';
import { startProbe } from '../screens/probe/probe-store';
import { switchWorkspace, useIsDemo, useLive } from './app-store';
import { setDraft } from './drafts';
import { go } from './route';
import { SCREEN_ICONS } from './Sidebar';
import { SECTIONS } from './sections';

export interface Choice {
  label: string;
  /** Other words by which it is found. */
  keywords?: string;
  icon: LucideIcon;
  run: () => unknown;
}

const KEYWORDS: Record<string, string> = {
  validator: 'validate check signature',
  'look-up': 'lookup remove delete',
  team: 'import export sync file',
  data: 'move',
  backups: 'restore',
  editions: 'create publish',
  keys: 'rotate kit',
  network: 'dns doctor',
};

/** A word with a dot is a domain, and the other words choose among what can be done with it. */
export function useChoices(typed: string): Choice[] {
  const commands = useCommands();
  const words = typed.trim().split(/\s+/);
  const domain = words.find((word) => /\S\.\S/.test(word));
  const bare = (text: string): string => text.toLowerCase().replaceAll('-', '');
  return (domain ? domainChoices(domain) : commands).filter(({ label, keywords = '' }) =>
    words.every(
      (word) =>
        word === domain || bare(`${label.replace(domain ?? '', '')} ${keywords}`).includes(bare(word)),
    ),
  );
}

function domainChoices(text: string): Choice[] {
  function optOut(): void {
    setDraft('opt-out-names', text);
    go('desk', 'opt-outs');
  }
  return [
    {
      label: `Probe ${text}`,
      keywords: 'validate check test',
      icon: ScanSearch,
      run: () => startProbe(text),
    },
    { label: `Look up ${text}`, keywords: 'lookup remove delete', icon: Inbox, run: () => lookUp(text) },
    { label: `Opt out ${text}…`, keywords: 'optout', icon: BellOff, run: optOut },
  ];
}

function useCommands(): Choice[] {
  const isDemo = useIsDemo();
  const runningId = useLive((live) => live.running?.id);
  const pausedId = useLive((live) => live.paused?.id);
  const resume = (id: number): Promise<void> => api.crawls.resume({ id }).then(() => go('crawls', id));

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
    ...Object.entries(SECTIONS).flatMap(([screen, sections]) =>
      Object.entries(sections).map(([section, title]) => ({
        label: `${screenTitle(screen as Screen)}: ${title}`,
        keywords: KEYWORDS[section],
        icon: SCREEN_ICONS[screen as Screen],
        run: () => go(screen, section),
      })),
    ),
    { label: isDemo ? 'Leave the demo' : 'Open the demo', icon: FlaskConical, run: switchWorkspace },
    ...THEMES.map((theme) => ({
      label: `Use the ${theme} theme`,
      icon: Moon,
      run: () => api.settings.setTheme(theme).then(refreshQueries),
    })),
  ];
}
