import { Download, Globe } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../api/connection';
import { useAction } from '../../api/use-action';
import { setDraft } from '../../app/drafts';
import { go } from '../../app/route';
import { Button } from '../../components/Button';
import { saveFile } from '../../components/save-file';
import { proposeVisit } from '../visits/NewVisit';

export function lookUp(entry: string): void {
  setDraft('look-up-text', entry);
  setDraft('look-up', entry);
  go('desk', 'look-up');
}

export function ExportSiteButton({ name, caseId }: { name: string; caseId?: number }): ReactNode {
  const save = useAction(async () =>
    saveFile(`${name.replace(/[^\w.-]+/g, '-')}.json`, await api.desk.exportSite({ name, caseId })),
  );
  return (
    <Button
      small
      icon={Download}
      isBusy={save.isBusy}
      title="Save all that this data folder holds for it, as one file to attach"
      onClick={() => save.run()}
    >
      Export its data
    </Button>
  );
}

export function VisitButton({ domain, isOptedOut }: { domain: string; isOptedOut: boolean }): ReactNode {
  return (
    <Button
      small
      icon={Globe}
      disabled={isOptedOut}
      title={
        isOptedOut
          ? 'This site has opted out, which also blocks visits'
          : 'Open its contact page in a browser that identifies itself and obeys robots.txt'
      }
      onClick={() => proposeVisit(`https://${domain}/contact`)}
    >
      Visit…
    </Button>
  );
}
