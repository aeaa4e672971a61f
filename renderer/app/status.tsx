import { Pause, CircleHelp, FlaskConical, Unplug } from 'lucide-react';
import { use, useState, type ReactNode } from 'react';
import { formatCount, formatDuration, formatShare } from '../../shared/basics/format';
import { INTERRUPTION_TEXT } from '../../shared/crawls/holds';
import { describeQuestion } from '../../shared/visits/visits';
import { useConnection, connect } from '../api/client';
import { Notice } from '../components/states';
import { InfoContext, useLive, switchWorkspace, useIsDemo } from './app-store';
import { hrefOf, go, useRoute } from './route';

export function StatusBar(): ReactNode {
  const running = useLive((live) => live.running);
  const paused = useLive((live) => live.paused);
  const identity = use(InfoContext)?.identity;
  const isLost = useConnection(({ status }) => status === 'lost');
  const done = running ? running.checked + running.unprocessed : 0;
  const live = running?.live;

  return (
    <footer className="status-bar row muted small">
      {isLost ? (
        <span>Not connected</span>
      ) : running ? (
        <a className="row" href={hrefOf('crawls', running.id)}>
          <span className="pulse" data-tone={live?.hold ? 'warning' : 'ok'} />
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
        <a className="row" href={hrefOf('crawls', paused.id)}>
          <Pause size={12} />
          <strong>Crawl {paused.id}</strong>
          <span>paused at {formatShare(paused.checked + paused.unprocessed, paused.listed)}</span>
        </a>
      ) : (
        <span>No crawl is running</span>
      )}
      <a className="row" href={hrefOf('settings')}>
        {identity ? `${identity.token}/${identity.version}` : 'No identity'}
      </a>
    </footer>
  );
}

export function LostBanner(): ReactNode {
  const [triedAt, setTriedAt] = useState(0);
  function retry(): void {
    if (Date.now() - triedAt > 1_000) connect();
    setTriedAt(Date.now());
  }
  return (
    <Notice tone="problem" icon={Unplug} action={{ label: 'Try now', run: retry }}>
      <strong>The connection is lost.</strong> What you typed is kept. If <code>canvass serve</code> was
      restarted, open the new address that it printed.
    </Notice>
  );
}

/** A visit stands still until it is answered, wherever the user has gone. */
export function QuestionBanner(): ReactNode {
  const shown = useRoute().join('/');
  const waiting = useLive((live) => live.questions).find(({ visitId }) => shown !== `visits/log/${visitId}`);
  if (!waiting) return null;
  const action = { label: 'Answer…', run: () => go('visits', 'log', waiting.visitId) };
  return (
    <Notice isUrgent tone="warning" icon={CircleHelp} action={action}>
      <p className="clip">
        <strong>Visit {waiting.visitId} is waiting for you.</strong> {describeQuestion(waiting.question)}
      </p>
    </Notice>
  );
}

export function DemoBanner(): ReactNode {
  if (!useIsDemo()) return null;
  return (
    <Notice tone="warning" icon={FlaskConical} action={{ label: 'Leave the demo', run: switchWorkspace }}>
      <strong>Demo.</strong> These sites are simulated on this computer, and the demo's data is separate from
      yours.
    </Notice>
  );
}
