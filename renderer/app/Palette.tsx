import {
  BellOff,
  FlaskConical,
  Inbox,
  Moon,
  Pause,
  Play,
  Plus,
  ScanSearch,
  Search,
  Upload,
  type LucideIcon,
} from 'lucide-react';
import { useRef, useState, type KeyboardEvent, type ReactNode } from 'react';
import { SCREENS, THEMES, screenTitle, type Screen } from '../../shared/api/console';
import { api, refreshQueries } from '../api/client';
import { Modal } from '../components/dialogs';
import { toastError } from '../components/toasts';
import { importCrawl } from '../screens/crawls/import-crawl';
import { lookUp } from '../screens/desk/site-actions';
import { showSavedProbes, startProbe } from '../screens/probe/probe-store';
import { switchWorkspace, useApp, useIsDemo, useLive } from './app-store';
import { setDraft } from './drafts';
import { SECTIONS, go } from './route';
import { SCREEN_ICONS } from './Sidebar';

export function Palette(): ReactNode {
  const [text, setText] = useState('');
  const [active, setActive] = useState(0);
  const choices = useChoices(text);
  const hasChosen = useRef(false);
  const close = (): void => useApp.setState({ isPaletteOpen: false });

  function choose(choice: Choice): void {
    hasChosen.current = true;
    close();
    Promise.resolve(choice.run()).catch(toastError);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: choices.length - 1 }[event.key];
    if (step !== undefined) setActive((active + step) % Math.max(1, choices.length));
    else if (event.key === 'Enter' && choices[active]) choose(choices[active]);
    else return;
    event.preventDefault();
  }

  return (
    <Modal look="palette" title="Command palette" leadsElsewhere={hasChosen} onClose={close}>
      <div className="palette-input row muted">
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
      <ul id="palette-choices" role="listbox" aria-label="Choices" tabIndex={0} hidden={choices.length === 0}>
        {choices.map((choice, index) => (
          <li
            key={choice.label}
            id={`choice-${index}`}
            ref={(option) => void (index === active && option?.scrollIntoView({ block: 'nearest' }))}
            className="row clickable clip"
            role="option"
            aria-selected={index === active}
            onMouseMove={() => setActive(index)}
            onClick={() => choose(choice)}
          >
            <choice.icon size={15} className="muted" />
            {choice.label}
          </li>
        ))}
      </ul>
      {choices.length === 0 && (
        <p className="muted">Nothing matches. A domain needs a dot, as in example.org.</p>
      )}
    </Modal>
  );
}

interface Choice {
  label: string;
  /** What the console calls the place that it leads to. Typing just that puts it first. */
  name?: string;
  /** Other words by which it is found. */
  keywords?: string;
  icon: LucideIcon;
  run: () => unknown;
}

const KEYWORDS: Record<string, string> = {
  validator: 'validate verify check signature',
  'look-up': 'lookup remove delete',
  team: 'import export sync file',
  data: 'move',
  backups: 'restore',
  editions: 'create publish',
  keys: 'rotate kit verify',
  signature: 'verify',
  cards: 'search find',
  reconcile: 'another census',
  network: 'dns doctor',
};

/** The panels whose names differ from that of their section, by their addresses. */
const PANELS: Record<string, [Screen, string]> = {
  'New visit': ['visits', 'log'],
  'The browser agent': ['visits', 'agent'],
  'Add to the list': ['desk', 'opt-outs'],
  "Check a request from a site's log": ['desk', 'signature'],
  'Export a team sync file': ['desk', 'team'],
  "Import a colleague's team sync file": ['desk', 'team'],
  'Signing keys': ['settings', 'keys'],
  'Site kit': ['settings', 'keys'],
  'System check': ['settings', 'network'],
  Theme: ['settings', 'appearance'],
  About: ['settings', 'appearance'],
};

const bare = (text: string): string => text.toLowerCase().replace(/[-'’?…:]/g, '');

/** A word with a dot is a domain, and the other words choose among what can be done with it. */
function useChoices(typed: string): Choice[] {
  const commands = useCommands();
  const words = typed.trim().split(/\s+/);
  const domain = words.find((word) => /\S\.\S/.test(word));
  const isNamed = ({ name = '' }: Choice): number =>
    Number(name !== '' && bare(name).replaceAll(' ', '') === bare(words.join('')));
  const found = (domain ? domainChoices(domain) : commands).filter(({ label, keywords = '' }) =>
    words.every(
      (word) =>
        word === domain || bare(`${label.replace(domain ?? '', '')} ${keywords}`).includes(bare(word)),
    ),
  );
  const offered = typed.trim() ? found : found.filter(({ name = '' }) => !(name in PANELS));
  return offered.sort((a, b) => isNamed(b) - isNamed(a));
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

function place(name: string, screen: Screen, ...section: string[]): Choice {
  return {
    label: `${screenTitle(screen)}: ${name}`,
    name,
    keywords: KEYWORDS[section[0] ?? screen],
    icon: SCREEN_ICONS[screen],
    run: () => go(screen, ...section),
  };
}

function useCommands(): Choice[] {
  const isDemo = useIsDemo();
  const runningId = useLive((live) => live.running?.id);
  const pausedId = useLive((live) => live.paused?.id);
  const resume = (id: number): Promise<void> => api.crawls.resume({ id }).then(() => go('crawls', id));

  return [
    { label: 'New crawl', icon: Plus, run: () => go('crawls', 'new') },
    { label: 'Import a crawl', keywords: 'file lab', icon: Upload, run: importCrawl },
    { label: 'New case from an email', icon: Inbox, run: () => go('desk', 'cases', 'new') },
    ...(runningId
      ? [{ label: `Pause crawl ${runningId}`, icon: Pause, run: () => api.crawls.pause({ id: runningId }) }]
      : []),
    ...(pausedId ? [{ label: `Resume crawl ${pausedId}`, icon: Play, run: () => resume(pausedId) }] : []),
    ...SCREENS.map((screen) => ({
      ...place(screenTitle(screen), screen),
      label: `Go to ${screenTitle(screen)}`,
    })),
    ...Object.entries(SECTIONS).flatMap(([screen, sections]) =>
      Object.entries(sections).map(([section, title]) => place(title, screen as Screen, section)),
    ),
    ...Object.entries(PANELS).map(([name, address]) => ({ ...place(name, ...address), keywords: '' })),
    { label: 'Probe: Saved probes', name: 'Saved probes', icon: ScanSearch, run: showSavedProbes },
    { label: isDemo ? 'Leave the demo' : 'Open the demo', icon: FlaskConical, run: switchWorkspace },
    ...THEMES.map((theme) => ({
      label: `Use the ${theme} theme`,
      icon: Moon,
      run: () => api.settings.setTheme(theme).then(refreshQueries),
    })),
  ];
}
