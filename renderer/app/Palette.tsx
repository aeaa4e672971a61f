import {
  BellOff,
  FlaskConical,
  Inbox,
  Moon,
  Pause,
  Plus,
  ScanSearch,
  Search,
  type LucideIcon,
} from 'lucide-react';
import { Dialog } from 'radix-ui';
import { useState, type KeyboardEvent, type ReactNode } from 'react';
import { SCREENS, THEMES, screenTitle } from '../../shared/console';
import { api } from '../api/connection';
import { toast } from '../components/toasts';
import { lookUp } from '../screens/desk/look-up';
import { startProbe } from '../screens/probe/probe-store';
import { enterWorkspace, reloadInfo, useApp, useIsDemo, useLive } from './app-store';
import { setDraft } from './drafts';
import { go } from './route';
import { SCREEN_ICONS } from './Sidebar';

interface Choice {
  label: string;
  icon: LucideIcon;
  run: () => unknown;
}

function domainChoices(text: string): Choice[] {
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

function useCommands(): Choice[] {
  const isDemo = useIsDemo();
  const runningId = useLive((live) => live.running?.id);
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

export function Palette(): ReactNode {
  const isOpen = useApp((app) => app.isPaletteOpen);
  return (
    <Dialog.Root open={isOpen} onOpenChange={(isPaletteOpen) => useApp.setState({ isPaletteOpen })}>
      <Dialog.Portal>
        <Dialog.Overlay className="overlay" />
        <Dialog.Content className="palette" aria-describedby={undefined}>
          <Dialog.Title className="visually-hidden">Command palette</Dialog.Title>
          <Choices />
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

function Choices(): ReactNode {
  const [text, setText] = useState('');
  const [active, setActive] = useState(0);
  const words = text.toLowerCase().split(/\s+/);
  const choices = [
    ...domainChoices(text.trim()),
    ...useCommands().filter(({ label }) => words.every((word) => label.toLowerCase().includes(word))),
  ];

  function choose(choice: Choice | undefined): void {
    if (!choice) return;
    useApp.setState({ isPaletteOpen: false });
    Promise.resolve(choice.run()).catch((error: Error) => toast(error.message, { tone: 'problem' }));
  }

  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: choices.length - 1 }[event.key];
    if (step !== undefined) setActive((active + step) % Math.max(1, choices.length));
    else if (event.key === 'Enter') choose(choices[active]);
    else return;
    event.preventDefault();
  }

  return (
    <>
      <div className="palette-input">
        <Search size={16} />
        <input
          role="combobox"
          aria-label="A command or a domain"
          aria-expanded={choices.length > 0}
          aria-controls="palette-choices"
          aria-activedescendant={choices[active] && `choice-${active}`}
          placeholder="Type a command or a domain…"
          value={text}
          onChange={(event) => {
            setText(event.target.value);
            setActive(0);
          }}
          onKeyDown={onKeyDown}
        />
      </div>
      <ul id="palette-choices" role="listbox" aria-label="Choices" hidden={choices.length === 0}>
        {choices.map((choice, index) => (
          <li
            key={choice.label}
            id={`choice-${index}`}
            role="option"
            aria-selected={index === active}
            onMouseMove={() => setActive(index)}
            onClick={() => choose(choice)}
          >
            <choice.icon size={15} />
            {choice.label}
          </li>
        ))}
      </ul>
      {choices.length === 0 && (
        <p className="muted">Nothing matches. A domain needs a dot, as in example.org.</p>
      )}
    </>
  );
}
