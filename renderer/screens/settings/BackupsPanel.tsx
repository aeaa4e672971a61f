import { useQuery } from '@tanstack/react-query';
import { Archive } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { formatBytes, formatTime } from '../../../shared/basics/format';
import { api } from '../../api/connection';
import { queries } from '../../api/queries';
import { useAction } from '../../api/use-action';
import { Button } from '../../components/Button';
import { Panel } from '../../components/layout';
import { Loaded, Notice } from '../../components/states';
import { RestoreDialog } from './RestoreDialog';

export function BackupsPanel(): ReactNode {
  const backups = useQuery(queries.backups.all.queryOptions());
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
        A backup can be made during a crawl. It holds your private keys. Removals clear the backups in the
        data folder, but not copies elsewhere.
      </p>
      {problems.length > 0 && <Notice tone="warning">{problems.join(' ')}</Notice>}
      <Loaded query={backups}>
        {(all) =>
          all.map((backup) => (
            <div key={backup.path} className="row">
              <span>{formatTime(backup.createdAt)}</span>
              <code className="muted clip grow" title={backup.path}>
                {backup.path.split(/[\\/]/).at(-1)}
              </code>
              <span className="muted number">{formatBytes(backup.bytes)}</span>
              <Button small onClick={() => setPath(backup.path)}>
                Restore…
              </Button>
            </div>
          ))
        }
      </Loaded>
      {path !== undefined && <RestoreDialog initialPath={path} onClose={() => setPath(undefined)} />}
    </Panel>
  );
}
