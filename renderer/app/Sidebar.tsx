import {
  ChartBar,
  FlaskConical,
  Globe,
  IdCard,
  Inbox,
  Radar,
  ScanSearch,
  Search,
  Settings,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';
import logo from '../../resources/icon.svg';
import { SCREENS, screenTitle, type Screen } from '../../shared/api/console';
import { useLive, switchWorkspace, useApp, useIsDemo } from './app-store';
import { hrefOf } from './route';
import { MODIFIER } from './shortcuts';

export const SCREEN_ICONS: Record<Screen, LucideIcon> = {
  crawls: Radar,
  cards: IdCard,
  probe: ScanSearch,
  desk: Inbox,
  reports: ChartBar,
  visits: Globe,
  settings: Settings,
};

export function Sidebar({ current }: { current: Screen }): ReactNode {
  const isDemo = useIsDemo();
  const overdue = useLive((live) => live.overdueCases);
  return (
    <nav className="sidebar stack" aria-label="Screens">
      <div className="brand row">
        <img src={logo} alt="" width={26} height={26} />
        Canvass
      </div>
      <button className="palette-button row" onClick={() => useApp.setState({ isPaletteOpen: true })}>
        <Search size={14} />
        Go to…
        <kbd className="push">{MODIFIER}K</kbd>
      </button>
      {SCREENS.map((screen) => {
        const Icon = SCREEN_ICONS[screen];
        return (
          <a
            key={screen}
            className="row clickable"
            href={hrefOf(screen)}
            aria-current={screen === current ? 'page' : undefined}
          >
            <Icon size={16} />
            {screenTitle(screen)}
            {screen === 'desk' && overdue > 0 && (
              <span
                className="badge push"
                data-tone="problem"
                role="status"
                aria-label={`${overdue} overdue`}
                title={`${overdue} overdue`}
              >
                {overdue > 99 ? '99+' : overdue}
              </span>
            )}
          </a>
        );
      })}
      {!isDemo && (
        <button className="row clickable" onClick={switchWorkspace}>
          <FlaskConical size={16} />
          Open the demo
        </button>
      )}
    </nav>
  );
}
