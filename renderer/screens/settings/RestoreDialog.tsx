import { skipToken, useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import {
  describeBackup,
  restoreLines,
  type RestorePreview,
  type RestoreReport,
} from '../../../shared/settings/backups';
import { api } from '../../api/connection';
import { ONCE, queries } from '../../api/queries';
import { forgetDrafts } from '../../app/drafts';
import { Button } from '../../components/Button';
import { Code } from '../../components/Code';
import { Confirm } from '../../components/Confirm';
import { Modal } from '../../components/Modal';
import { PathField } from '../../components/PathField';
import { ErrorNotice, Loading, Notice } from '../../components/states';
import { useSettled } from '../../components/use-settled';
import { BackupList } from './BackupList';

/** A preview of what is lost, a confirmation, and then the report. */
export function RestoreDialog({
  initialPath = '',
  onClose,
}: {
  initialPath?: string;
  onClose: () => void;
}): ReactNode {
  const [typed, setTyped] = useState(initialPath);
  const path = useSettled(typed.trim(), 400);
  const preview = useQuery(
    queries.backups.previewRestore.queryOptions({ input: path ? { path } : skipToken, ...ONCE }),
  );
  const [report, setReport] = useState<RestoreReport>();

  if (report)
    return (
      <Modal title="Restored" onClose={onClose}>
        <Code label="What the restore did" text={restoreLines(report).join('\n')} />
        <div className="row push">
          <Button look="primary" autoFocus onClick={onClose}>
            Done
          </Button>
        </div>
      </Modal>
    );

  const shown = path === typed.trim() ? preview.data : undefined;
  return (
    <Confirm
      title="Restore a backup?"
      verb="Restore"
      look={shown?.lost.length ? 'danger' : 'primary'}
      disabled={!shown}
      staysOpen
      onConfirm={() => api.backups.restore({ path }).then(setReport).then(forgetDrafts)}
      onClose={onClose}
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
          <strong>These will be deleted:</strong>
          {lost.map((line) => (
            <div key={line}>{line}</div>
          ))}
        </Notice>
      ) : (
        <Notice tone="ok">None of your current data will be lost.</Notice>
      )}
      {notes.map((note) => (
        <Notice key={note} tone="info">
          {note}
        </Notice>
      ))}
    </>
  );
}
