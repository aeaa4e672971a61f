import { useState, type ReactNode } from 'react';
import type { LiveStatus } from '../../../shared/crawls/crawls';
import { OVERRIDES, PROVIDER_HOLDS, describeHold, type Override } from '../../../shared/crawls/holds';
import { api } from '../../api/connection';
import { go } from '../../app/route';
import { Confirm } from '../../components/dialogs';
import { Notice } from '../../components/states';

const OVERRIDE_TEXT: Record<Override, { label: string; verb: string; warning: string }> = {
  'skip-check': {
    label: 'Continue without the check',
    verb: 'Continue without it',
    warning:
      'Do this only if the problem is your own site. The crawl will then rely only on other sites to detect a local network problem, and the edition will say so.',
  },
  'confirm-failures': {
    label: 'Count these sites as down',
    verb: 'Count them as down',
    warning:
      'Do this only if you have checked that this network can reach other sites. Every failure until the next site answers is counted, and those sites are not retried. The edition will say so.',
  },
};

/** Why a crawl waits or has slowed down, with the way out where the console has one. */
export function HoldNotice({ id, live }: { id: number; live: LiveStatus }): ReactNode {
  const [asked, setAsked] = useState<Override | null>(null);
  const override = live.hold && OVERRIDES[live.hold];
  const action = override
    ? { label: `${OVERRIDE_TEXT[override].label}…`, run: () => setAsked(override) }
    : live.hold === 'offline' && { label: 'Network settings', run: () => go('settings', 'network') };
  return (
    <>
      <Notice tone={live.hold && PROVIDER_HOLDS.has(live.hold) ? 'info' : 'warning'} action={action}>
        {describeHold(live)}
      </Notice>
      {asked && (
        <Confirm
          title={`${OVERRIDE_TEXT[asked].label}?`}
          verb={OVERRIDE_TEXT[asked].verb}
          onClose={() => setAsked(null)}
          onConfirm={() => api.crawls.override({ id, override: asked })}
        >
          <p>{OVERRIDE_TEXT[asked].warning}</p>
        </Confirm>
      )}
    </>
  );
}
