import { skipToken, useQuery } from '@tanstack/react-query';
import { Archive } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { formatBytes, formatTime } from '../../../shared/basics/format';
import {
  describeBackup,
  restoreLines,
  type RestorePreview,
  type RestoreReport,
} from '../../../shared/settings/backups';
import { api, ONCE, queries } from '../../api/client';
import { forgetDrafts } from '../../app/drafts';
import { ActionButton, Button } from '../../components/actions';
import { Confirm, openDialog, Report } from '../../components/dialogs';
import { Panel } from '../../components/layout';
import { PathField } from '../../components/PathField';
import { ErrorNotice, Loaded, Loading, Notice, Notices } from '../../components/states';
import { useSettled } from '../../components/use-settled';

export function BackupsPanel(): ReactNode {
  const [problems, setProblems] = useState<string[]>([]);
  const actions = (
    <>
      <Button small onClick={() => restoreBackup('')}>
        Restore from a file…
      </Button>
      <ActionButton small icon={Archive} run={async () => setProblems((await api.backups.create()).problems)}>
        Back up now
      </ActionButton>
    </>
  );
  return (
    <Panel title="Backups" actions={actions}>
      <p className="muted">
        A backup can be made during a crawl. It holds your private keys. When you remove a site, its data is
        also deleted from these backups, but not from copies that you keep elsewhere.
      </p>
      {problems.length > 0 && <Notice tone="warning">{problems.join(' ')}</Notice>}
      <BackupList onRestore={restoreBackup} />
    </Panel>
  );
}

/** The backups in the data folder, newest first. */
function BackupList({ onRestore }: { onRestore: (path: string) => void }): ReactNode {
  const backups = useQuery(queries.backups.all.queryOptions());
  return (
    <Loaded query={backups}>
      {(all) =>
        all.length === 0 ? (
          <p className="muted">There are no backups in this data folder.</p>
        ) : (
          <ul className="stack tight scroll" aria-label="Backups in the data folder">
            {all.map(({ path, createdAt, bytes }) => (
              <li key={path} className="row">
                <span className="number">{formatTime(createdAt)}</span>
                <code className="muted clip grow" title={path}>
                  {path.split(/[\\/]/).at(-1)}
                </code>
                <span className="muted number">{formatBytes(bytes)}</span>
                <Button small onClick={() => onRestore(path)}>
                  Restore…
                </Button>
              </li>
            ))}
          </ul>
        )
      }
    </Loaded>
  );
}

/** With an empty path, the user chooses the backup in the dialog. */
export function restoreBackup(path: string): void {
  openDialog(<RestoreDialog initialPath={path} />);
}

/** A preview of what is lost, a confirmation, and then the report. */
function RestoreDialog({ initialPath }: { initialPath: string }): ReactNode {
  const [typed, setTyped] = useState(initialPath);
  const path = useSettled(typed.trim(), 400);
  const preview = useQuery(
    queries.backups.previewRestore.queryOptions({ input: path ? { path } : skipToken, ...ONCE }),
  );
  async function restore(): Promise<RestoreReport> {
    const report = await api.backups.restore({ path });
    forgetDrafts();
    return report;
  }
  const shown = path === typed.trim() ? preview.data : undefined;
  return (
    <Confirm
      title="Restore a backup?"
      verb="Restore"
      look={shown?.lost.length ? 'danger' : 'primary'}
      disabled={!shown}
      onConfirm={restore}
      showResult={(report) => (
        <Report title="Restored" label="What the restore did" lines={restoreLines(report)} />
      )}
    >
      <PathField label="Backup file" kind="file" value={typed} onChange={setTyped} />
      {typed === '' && <BackupList onRestore={setTyped} />}
      {shown ? <Preview preview={shown} /> : preview.isLoading && <Loading>Checking the backup…</Loading>}
      <ErrorNotice error={preview.error} />
      <p className="muted">
        Your current data is backed up first. Removed cards stay removed, and all opt-outs, cases and keys are
        kept.
      </p>
    </Confirm>
  );
}

function Preview({ preview }: { preview: RestorePreview }): ReactNode {
  const { lost, notes } = preview;
  return (
    <>
      <p>{describeBackup(preview)}</p>
      {lost.length > 0 ? (
        <Notice tone="warning">
          <strong>These will be deleted or replaced:</strong>
          {lost.map((line) => (
            <div key={line}>{line}</div>
          ))}
        </Notice>
      ) : (
        <Notice tone="ok">None of your current data will be lost.</Notice>
      )}
      <Notices tone="info" texts={notes} />
    </>
  );
}
