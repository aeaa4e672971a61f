import { CircleHelp, FlaskConical, Unplug } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { describeQuestion } from '../../shared/visits/visit-text';
import { connect } from '../api/connection';
import { Button } from '../components/Button';
import { switchWorkspace, useIsDemo, useLive } from './app-store';
import { go, useRoute } from './route';

export function LostBanner(): ReactNode {
  const [triedAt, setTriedAt] = useState(0);
  function retry(): void {
    if (Date.now() - triedAt > 1_000) connect();
    setTriedAt(Date.now());
  }
  return (
    <div className="banner row" data-tone="problem" role="alert">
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

/** A visit stands still until it is answered, wherever the user has gone. */
export function QuestionBanner(): ReactNode {
  const shown = useRoute().join('/');
  const waiting = useLive((live) => live.questions).find(({ visitId }) => shown !== `visits/log/${visitId}`);
  return (
    waiting && (
      <div className="banner row" data-tone="warning" role="alert">
        <CircleHelp size={15} />
        <span className="clip">
          <strong>Visit {waiting.visitId} is waiting for you.</strong> {describeQuestion(waiting.question)}
        </span>
        <Button small onClick={() => go('visits', 'log', waiting.visitId)}>
          Answer…
        </Button>
      </div>
    )
  );
}

export function DemoBanner(): ReactNode {
  return (
    useIsDemo() && (
      <div className="banner row" data-tone="warning">
        <FlaskConical size={15} />
        <span>
          <strong>Demo.</strong> These sites are simulated on this computer, and the demo's data is separate
          from yours.
        </span>
        <Button small onClick={switchWorkspace}>
          Leave the demo
        </Button>
      </div>
    )
  );
}
