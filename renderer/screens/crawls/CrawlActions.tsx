import { Download, BookCheck, Flag, IdCard, Pause, Play, Repeat, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { plural } from '../../../shared/basics/format';
import {
  RESTORED_CRAWL,
  cardCount,
  describeFinishing,
  type CrawlSummary,
  type LiveStatus,
} from '../../../shared/crawls/crawls';
import { OVERRIDES, PROVIDER_HOLDS, describeHold, type Override } from '../../../shared/crawls/holds';
import { api } from '../../api/connection';
import { useAction } from '../../api/use-action';
import { go } from '../../app/route';
import { Button } from '../../components/Button';
import { Confirm } from '../../components/dialogs';
import { saveFile } from '../../components/save-file';
import { Notice } from '../../components/states';
import { toast } from '../../components/toasts';
import { showCards } from '../cards/card-filters';
import { crawlAgain } from './list-choice';

export function CrawlActions({ crawl }: { crawl: CrawlSummary }): ReactNode {
  const { id, state, live, totals, isRestored } = crawl;
  const pause = useAction(() => api.crawls.pause({ id }));
  const resume = useAction(() => api.crawls.resume({ id }));
  const openEdition = useAction(async () => {
    const edition = await api.reports.createEdition({ crawlId: id, anew: false });
    toast(`This is edition ${edition.id}, the report of crawl ${id}. It is stored only on this computer.`);
    go('reports', 'editions', edition.id);
  });
  const exportFile = useAction(async () => {
    saveFile(`crawl-${id}.crawl`, await api.crawls.export({ id }));
    toast('The crawl file names each site that has a card, and a later removal does not reach it.');
  });
  const [asked, ask] = useState<'resume' | 'finish' | 'delete' | null>(null);
  const close = (): void => ask(null);
  return (
    <>
      {state !== 'running' && (
        <Button look="quiet" icon={Trash2} aria-label="Delete this crawl" onClick={() => ask('delete')} />
      )}
      <Button icon={IdCard} onClick={() => showCards(id, {})}>
        Cards
      </Button>
      {state !== 'finished' && (
        <Button icon={Flag} onClick={() => ask('finish')}>
          Finish now…
        </Button>
      )}
      {state === 'running' && (
        <Button icon={Pause} isBusy={pause.isBusy || live?.pausing} onClick={() => pause.run()}>
          Pause
        </Button>
      )}
      {state === 'paused' && (
        <Button
          look="primary"
          icon={Play}
          isBusy={resume.isBusy}
          onClick={() => (isRestored ? ask('resume') : resume.run())}
        >
          {isRestored ? 'Resume…' : 'Resume'}
        </Button>
      )}
      {state === 'finished' && (
        <>
          <Button icon={Download} isBusy={exportFile.isBusy} onClick={() => exportFile.run()}>
            Export
          </Button>
          <Button icon={Repeat} onClick={() => crawlAgain(id)}>
            Crawl again…
          </Button>
          <Button
            look="primary"
            icon={BookCheck}
            isBusy={openEdition.isBusy}
            onClick={() => openEdition.run()}
          >
            Open the report
          </Button>
        </>
      )}
      {asked === 'resume' && (
        <Confirm
          title="Confirm that this crawl was not resumed after the backup was made"
          look="primary"
          verb="Confirm and resume"
          onClose={close}
          onConfirm={() => api.crawls.resume({ id, notResumedElsewhere: true })}
        >
          <p>{RESTORED_CRAWL}</p>
        </Confirm>
      )}
      {asked === 'finish' && (
        <Confirm
          title={`Finish crawl ${id} now?`}
          verb="Finish the crawl"
          onClose={close}
          onConfirm={() => api.crawls.finish({ id })}
        >
          <p>{describeFinishing(crawl)}</p>
        </Confirm>
      )}
      {asked === 'delete' && (
        <Confirm
          title={`Delete crawl ${id}?`}
          verb="Delete the crawl"
          onClose={close}
          onConfirm={() => api.crawls.delete({ id }).then(() => go('crawls'))}
        >
          <p>
            Its totals and its {plural(cardCount(totals), 'card')} will be permanently deleted. Its editions
            are kept.
          </p>
        </Confirm>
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
