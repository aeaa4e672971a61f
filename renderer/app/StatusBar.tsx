import { Pause } from 'lucide-react';
import { use, type ReactNode } from 'react';
import { INTERRUPTION_TEXT } from '../../shared/crawls/holds';
import { formatCount, formatDuration, formatShare } from '../../shared/basics/format';
import { useConnection } from '../api/connection';
import { InfoContext, useLive } from './app-store';
import { hrefOf } from './route';

export function StatusBar(): ReactNode {
  const running = useLive((live) => live.running);
  const paused = useLive((live) => live.paused);
  const identity = use(InfoContext)?.identity;
  const isLost = useConnection(({ status }) => status === 'lost');
  const done = running ? running.checked + running.unprocessed : 0;
  const live = running?.live;

  return (
    <footer className="status-bar">
      {isLost ? (
        <span>Not connected</span>
      ) : running ? (
        <a href={hrefOf('crawls', running.id)}>
          <span className="pulse" data-held={Boolean(live?.hold)} />
          <strong>Crawl {running.id}</strong>
          <progress value={done} max={running.listed} aria-label="Progress of the crawl" />
          <span>{formatShare(done, running.listed)}</span>
          {live && (
            <span>{live.hold ? INTERRUPTION_TEXT[live.hold] : `${formatCount(live.rate)} domains/s`}</span>
          )}
          {live?.pausing ? (
            <span>pausing</span>
          ) : (
            typeof live?.secondsLeft === 'number' && <span>{formatDuration(live.secondsLeft)} left</span>
          )}
        </a>
      ) : paused ? (
        <a href={hrefOf('crawls', paused.id)}>
          <Pause size={12} />
          <strong>Crawl {paused.id}</strong>
          <span>paused at {formatShare(paused.checked + paused.unprocessed, paused.listed)}</span>
        </a>
      ) : (
        <span>No crawl is running</span>
      )}
      <a href={hrefOf('settings')}>{identity ? `${identity.token}/${identity.version}` : 'No identity'}</a>
    </footer>
  );
}
