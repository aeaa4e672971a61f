import { BookCheck, Download, Flag, IdCard, Pause, Play, Repeat, Trash2 } from 'lucide-react';
import { type ReactNode } from 'react';
import { plural } from '../../../shared/basics/format';
import {
  RESTORED_CRAWL,
  cardCount,
  describeFinishing,
  type CrawlSummary,
  type LiveStatus,
} from '../../../shared/crawls/crawls';
import { OVERRIDES, PROVIDER_HOLDS, describeHold, type Override } from '../../../shared/crawls/holds';
import { api } from '../../api/client';
import { go } from '../../app/route';
import { ActionButton, Button, saveFile } from '../../components/actions';
import { Confirm, openDialog } from '../../components/dialogs';
import { Notice } from '../../components/states';
import { toast } from '../../components/toasts';
import { showCards } from '../cards/card-filters';
import { crawlAgain } from './list-choice';

async function openEdition(crawlId: number): Promise<void> {
  const { id } = await api.reports.createEdition({ crawlId, anew: false });
  toast(`This is edition ${id}, the report of crawl ${crawlId}. It is stored only on this computer.`);
  go('reports', 'editions', id);
}

async function exportCrawl(id: number): Promise<void> {
  saveFile(`crawl-${id}.crawl`, await api.crawls.export({ id }));
  toast('The crawl file names each site that has a card, and a later removal does not reach it.');
}

export function CrawlActions({ crawl }: { crawl: CrawlSummary }): ReactNode {
  const { id, state, live, totals, isRestored } = crawl;
  const confirmResume = (
    <Confirm
      title="Confirm that this crawl was not resumed after the backup was made"
      look="primary"
      verb="Confirm and resume"
      onConfirm={() => api.crawls.resume({ id, notResumedElsewhere: true })}
    >
      <p>{RESTORED_CRAWL}</p>
    </Confirm>
  );
  const confirmFinish = (
    <Confirm
      title={`Finish crawl ${id} now?`}
      verb="Finish the crawl"
      onConfirm={() => api.crawls.finish({ id })}
    >
      <p>{describeFinishing(crawl)}</p>
    </Confirm>
  );
  const confirmDelete = (
    <Confirm
      title={`Delete crawl ${id}?`}
      verb="Delete the crawl"
      onConfirm={() => api.crawls.delete({ id }).then(() => go('crawls'))}
    >
      <p>
        Its totals and its {plural(cardCount(totals), 'card')} will be permanently deleted. Its editions are
        kept.
      </p>
    </Confirm>
  );

  return (
    <>
      {state !== 'running' && (
        <Button
          look="quiet"
          icon={Trash2}
          aria-label="Delete this crawl"
          onClick={() => openDialog(confirmDelete)}
        />
      )}
      <Button icon={IdCard} onClick={() => showCards(id, {})}>
        Cards
      </Button>
      {state !== 'finished' && (
        <Button icon={Flag} onClick={() => openDialog(confirmFinish)}>
          Finish now…
        </Button>
      )}
      {state === 'running' && (
        <ActionButton icon={Pause} isBusy={live?.pausing} run={() => api.crawls.pause({ id })}>
          Pause
        </ActionButton>
      )}
      {state === 'paused' && (
        <ActionButton
          look="primary"
          icon={Play}
          run={async () => (isRestored ? openDialog(confirmResume) : api.crawls.resume({ id }))}
        >
          {isRestored ? 'Resume…' : 'Resume'}
        </ActionButton>
      )}
      {state === 'finished' && (
        <>
          <ActionButton icon={Download} run={() => exportCrawl(id)}>
            Export
          </ActionButton>
          <Button icon={Repeat} onClick={() => crawlAgain(id)}>
            Crawl again…
          </Button>
          <ActionButton look="primary" icon={BookCheck} run={() => openEdition(id)}>
            Open the report
          </ActionButton>
        </>
      )}
    </>
  );
}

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

function confirmOverride(id: number, override: Override): void {
  const { label, verb, warning } = OVERRIDE_TEXT[override];
  openDialog(
    <Confirm title={`${label}?`} verb={verb} onConfirm={() => api.crawls.override({ id, override })}>
      <p>{warning}</p>
    </Confirm>,
  );
}

/** Why a crawl waits or has slowed down, with the way out where the console has one. */
export function HoldNotice({ id, live }: { id: number; live: LiveStatus }): ReactNode {
  const override = live.hold && OVERRIDES[live.hold];
  const action = override
    ? { label: `${OVERRIDE_TEXT[override].label}…`, run: () => confirmOverride(id, override) }
    : live.hold === 'offline' && { label: 'Network settings', run: () => go('settings', 'network') };
  return (
    <Notice tone={live.hold && PROVIDER_HOLDS.has(live.hold) ? 'info' : 'warning'} action={action}>
      {describeHold(live)}
    </Notice>
  );
}
