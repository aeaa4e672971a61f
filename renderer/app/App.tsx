import { FlaskConical, Unplug } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { SCREENS, type Screen } from '../../shared/console';
import { connect, useConnection } from '../api/connection';
import { Button } from '../components/Button';
import { Empty, Failed, Loading } from '../components/states';
import { Toasts } from '../components/toasts';
import { CardsScreen } from '../screens/cards/CardsScreen';
import { CrawlsScreen } from '../screens/crawls/CrawlsScreen';
import { DeskScreen } from '../screens/desk/DeskScreen';
import { ProbeScreen } from '../screens/probe/ProbeScreen';
import { ReportsScreen } from '../screens/reports/ReportsScreen';
import { SettingsScreen } from '../screens/settings/SettingsScreen';
import { VisitsScreen } from '../screens/visits/VisitsScreen';
import { enterWorkspace, reloadInfo, useApp, useIsDemo } from './app-store';
import { CrashGuard } from './CrashGuard';
import './frame.css';
import { Palette } from './Palette';
import { go, useRoute } from './route';
import { useShortcuts } from './shortcuts';
import { Sidebar } from './Sidebar';
import { StatusBar } from './StatusBar';

const SCREEN_VIEWS: Record<Screen, () => ReactNode> = {
  crawls: CrawlsScreen,
  cards: CardsScreen,
  probe: ProbeScreen,
  desk: DeskScreen,
  reports: ReportsScreen,
  visits: VisitsScreen,
  settings: SettingsScreen,
};

export function App(): ReactNode {
  const [first] = useRoute();
  const screen = SCREENS.find((name) => name === first) ?? 'crawls';
  const View = SCREEN_VIEWS[screen];
  const { info, infoError } = useApp();
  const status = useConnection((connection) => connection.status);
  useShortcuts();

  return (
    <div className="frame">
      <Sidebar current={screen} />
      <main className="stage" tabIndex={-1}>
        {info && status === 'lost' && <LostBanner />}
        <DemoBanner />
        {info ? (
          <CrashGuard key={screen}>
            <View />
          </CrashGuard>
        ) : status === 'lost' ? (
          <Empty icon={Unplug} title="Not connected">
            Open the whole address that <code>canvass serve</code> printed. It holds a token, which is new at
            every start.
          </Empty>
        ) : infoError ? (
          <Failed error={infoError} retry={() => void reloadInfo()} />
        ) : (
          <Loading />
        )}
      </main>
      <StatusBar />
      {info && <Palette />}
      <Toasts />
    </div>
  );
}

function LostBanner(): ReactNode {
  const [triedAt, setTriedAt] = useState(0);
  function retry(): void {
    if (Date.now() - triedAt > 1_000) connect();
    setTriedAt(Date.now());
  }
  return (
    <div className="banner" data-tone="problem" role="alert">
      <Unplug size={15} />
      <span>
        <strong>The connection is lost.</strong> What you typed is kept. If <code>canvass serve</code> was
        restarted, open the new address that it printed.
      </span>
      <Button small onClick={retry}>
        Try now
      </Button>
    </div>
  );
}

function DemoBanner(): ReactNode {
  function leave(): void {
    enterWorkspace('own');
    go('crawls');
  }
  return (
    useIsDemo() && (
      <div className="banner" data-tone="warning">
        <FlaskConical size={15} />
        <span>
          <strong>Demo.</strong> These sites are simulated on this machine, and this data is kept apart from
          yours.
        </span>
        <Button small onClick={leave}>
          Leave the demo
        </Button>
      </div>
    )
  );
}
