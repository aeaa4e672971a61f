import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../api/connection';
import { useAction } from '../../api/use-action';
import { Button } from '../../components/Button';
import { saveFile } from '../../components/save-file';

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
