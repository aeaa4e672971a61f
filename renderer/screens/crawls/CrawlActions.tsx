import { Download, BookCheck, Flag, IdCard, Pause, Play, Repeat, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import {
  RESTORED_CRAWL,
  cardCount,
  describeFinishing,
  type CrawlSummary,
} from '../../../shared/crawls/crawls';
import { plural } from '../../../shared/basics/format';
import { api } from '../../api/connection';
import { useAction } from '../../api/use-action';
import { go } from '../../app/route';
import { Button } from '../../components/Button';
import { Confirm } from '../../components/dialogs';
import { saveFile } from '../../components/save-file';
import { showCards } from '../cards/card-filters';
import { crawlAgain } from './SourcePanel';
import { toast } from '../../components/toasts';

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
  const [isConfirmingResume, setConfirmingResume] = useState(false);
  const [isFinishing, setFinishing] = useState(false);
  const [isDeleting, setDeleting] = useState(false);
  return (
    <>
      {state !== 'running' && (
        <Button look="quiet" icon={Trash2} aria-label="Delete this crawl" onClick={() => setDeleting(true)} />
      )}
      <Button icon={IdCard} onClick={() => showCards(id, {})}>
        Cards
      </Button>
      {state !== 'finished' && (
        <Button icon={Flag} onClick={() => setFinishing(true)}>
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
          onClick={() => (isRestored ? setConfirmingResume(true) : resume.run())}
        >
          {isRestored ? 'Resume…' : 'Resume'}
        </Button>
      )}
      {state === 'finished' && (
        <Button icon={Download} isBusy={exportFile.isBusy} onClick={() => exportFile.run()}>
          Export
        </Button>
      )}
      {state === 'finished' && (
        <Button icon={Repeat} onClick={() => crawlAgain(id)}>
          Crawl again…
        </Button>
      )}
      {state === 'finished' && (
        <Button look="primary" icon={BookCheck} isBusy={openEdition.isBusy} onClick={() => openEdition.run()}>
          Open the report
        </Button>
      )}
      {isConfirmingResume && (
        <Confirm
          title="Confirm that this crawl was not resumed after the backup was made"
          look="primary"
          verb="Confirm and resume"
          onClose={() => setConfirmingResume(false)}
          onConfirm={() => api.crawls.resume({ id, notResumedElsewhere: true })}
        >
          <p>{RESTORED_CRAWL}</p>
        </Confirm>
      )}
      {isFinishing && (
        <Confirm
          title={`Finish crawl ${id} now?`}
          verb="Finish the crawl"
          onClose={() => setFinishing(false)}
          onConfirm={() => api.crawls.finish({ id })}
        >
          <p>{describeFinishing(crawl)}</p>
        </Confirm>
      )}
      {isDeleting && (
        <Confirm
          title={`Delete crawl ${id}?`}
          verb="Delete the crawl"
          onClose={() => setDeleting(false)}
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
