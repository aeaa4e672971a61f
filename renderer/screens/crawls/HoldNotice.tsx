import { useState, type ReactNode } from 'react';
import { describeHold, isHeldByControl, type LiveStatus } from '../../../shared/crawls/crawls';
import { api } from '../../api/connection';
import { go } from '../../app/route';
import { Confirm } from '../../components/Confirm';
import { Notice } from '../../components/states';

/** Why a crawl waits or has slowed down, with the way out where the console has one. */
export function HoldNotice({ id, live }: { id: number; live: LiveStatus }): ReactNode {
  const [isAsking, setAsking] = useState(false);
  const action = isHeldByControl(live.hold)
    ? { label: 'Go on without the control…', run: () => setAsking(true) }
    : live.hold === 'offline' && { label: 'Network settings', run: () => go('settings', 'network') };
  return (
    <>
      <Notice tone="warning" action={action}>
        {describeHold(live)}
      </Notice>
      {isAsking && (
        <Confirm
          title="Go on without the control?"
          verb="Go on without it"
          onClose={() => setAsking(false)}
          onConfirm={() => api.crawls.dropControl({ id })}
        >
          <p>
            Do this only if the fault lies with your own site. If it lies with this network, the sites are
            blamed for it, and are never asked again. The edition will say that there was no control.
          </p>
        </Confirm>
      )}
    </>
  );
}
