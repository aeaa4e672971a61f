import { QueryClientProvider, useQuery } from '@tanstack/react-query';
import { Unplug } from 'lucide-react';
import { useLayoutEffect, type ReactNode } from 'react';
import { ErrorBoundary, type FallbackProps } from 'react-error-boundary';
import { SCREENS, type Screen } from '../../shared/api/console';
import { queries, queryClient, useConnection } from '../api/client';
import { Empty, Failed, Loading } from '../components/states';
import { Toasts } from '../components/toasts';
import { CardsScreen } from '../screens/cards/CardsScreen';
import { CrawlsScreen } from '../screens/crawls/CrawlsScreen';
import { DeskScreen } from '../screens/desk/DeskScreen';
import { ProbeScreen } from '../screens/probe/ProbeScreen';
import { ReportsScreen } from '../screens/reports/ReportsScreen';
import { SettingsScreen } from '../screens/settings/SettingsScreen';
import { VisitsScreen } from '../screens/visits/VisitsScreen';
import { InfoContext, useApp } from './app-store';
import './frame.css';
import { Palette } from './Palette';
import { useRoute } from './route';
import { Sidebar } from './Sidebar';
import { DemoBanner, LostBanner, QuestionBanner, StatusBar } from './status';
import { OpenDialog } from '../components/dialogs';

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
  return (
    <QueryClientProvider client={queryClient}>
      <Frame key={useApp((app) => app.entry)} />
    </QueryClientProvider>
  );
}

/** A bug in one screen leaves the frame, and so the way to the others, in place. */
function CrashedScreen({ error, resetErrorBoundary }: FallbackProps): ReactNode {
  return <Failed error={error as Error} retry={resetErrorBoundary} />;
}

function Frame(): ReactNode {
  const [first] = useRoute();
  const screen = SCREENS.find((name) => name === first) ?? 'crawls';
  const View = SCREEN_VIEWS[screen];
  const { data: info, error, refetch } = useQuery(queries.app.info.queryOptions());
  const status = useConnection((connection) => connection.status);
  const isPaletteOpen = useApp((app) => app.isPaletteOpen);
  useLayoutEffect(() => {
    if (info) document.documentElement.dataset.theme = info.theme;
  }, [info]);

  return (
    <InfoContext value={info}>
      <div className="frame">
        <Sidebar current={screen} />
        <main className="stage" tabIndex={-1}>
          {info && status === 'lost' && <LostBanner />}
          <DemoBanner />
          <QuestionBanner />
          {info ? (
            <ErrorBoundary key={screen} FallbackComponent={CrashedScreen}>
              <View />
            </ErrorBoundary>
          ) : status === 'lost' ? (
            <Empty icon={Unplug} title="Not connected">
              Open the whole address that <code>canvass serve</code> printed. It holds a token, which is new
              at every start.
            </Empty>
          ) : error ? (
            <Failed error={error} retry={() => void refetch()} />
          ) : (
            <Loading />
          )}
        </main>
        <StatusBar />
        {info && <OpenDialog />}
        {info && isPaletteOpen && <Palette />}
        <Toasts />
      </div>
    </InfoContext>
  );
}
