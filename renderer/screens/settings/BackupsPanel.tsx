import { Archive } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { api } from '../../api/connection';
import { useAction } from '../../api/use-action';
import { Button } from '../../components/Button';
import { Panel } from '../../components/layout';
import { Notice } from '../../components/states';
import { BackupList } from './BackupList';
import { RestoreDialog } from './RestoreDialog';

export function BackupsPanel(): ReactNode {
  const [problems, setProblems] = useState<string[]>([]);
  const create = useAction(async () => setProblems((await api.backups.create()).problems));
  const [path, setPath] = useState<string>();
  const actions = (
    <>
      <Button small onClick={() => setPath('')}>
        Restore from a file…
      </Button>
      <Button small icon={Archive} isBusy={create.isBusy} onClick={() => create.run()}>
        Back up now
      </Button>
    </>
  );
  return (
    <Panel title="Backups" actions={actions}>
      <p className="muted">
        A backup can be made during a crawl. It holds your private keys. When you remove a site, its data is
        also deleted from these backups, but not from copies that you keep elsewhere.
      </p>
      {problems.length > 0 && <Notice tone="warning">{problems.join(' ')}</Notice>}
      <BackupList onRestore={setPath} />
      {path !== undefined && <RestoreDialog initialPath={path} onClose={() => setPath(undefined)} />}
    </Panel>
  );
}
