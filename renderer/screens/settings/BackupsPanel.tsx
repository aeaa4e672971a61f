import { Archive } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { restoreLines } from '../../../shared/backups';
import { formatBytes, formatTime } from '../../../shared/format';
import { api } from '../../api/connection';
import { useAction } from '../../api/use-action';
import { useQuery } from '../../api/use-query';
import { reloadInfo } from '../../app/app-store';
import { Button } from '../../components/Button';
import { Confirm } from '../../components/Confirm';
import { Panel } from '../../components/layout';
import { Loaded, Notice } from '../../components/states';
import { PathField } from '../../components/PathField';

export function BackupsPanel(): ReactNode {
  const backups = useQuery(() => api.backups.all());
  const create = useAction(() => api.backups.create());
  const [path, setPath] = useState<string>();
  const [report, setReport] = useState<string[]>();
  async function restore(): Promise<void> {
    setReport(restoreLines(await api.backups.restore({ path: path ?? '' })));
    await reloadInfo();
  }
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
      {report && <Notice tone="ok">{report.join(' ')}</Notice>}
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
      {path !== undefined && (
        <Confirm
          title="Restore a backup?"
          verb="Restore"
          disabled={path === ''}
          onConfirm={restore}
          onClose={() => setPath(undefined)}
        >
          <PathField label="Backup file" kind="file" value={path} onChange={setPath} />
          <p>
            The crawls, saved probes and settings become the backup's, and the present ones are backed up
            first. Removed cards stay removed, and no opt-out or case is dropped.
          </p>
        </Confirm>
      )}
    </Panel>
  );
}
