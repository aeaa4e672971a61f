import { useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { formatTime } from '../../../shared/basics/format';
import type { Receipt } from '../../../shared/desk/desk';
import { importFacts } from '../../../shared/desk/team';
import { api } from '../../api/connection';
import { ONCE, queries } from '../../api/queries';
import { Confirm } from '../../components/Confirm';
import { Facts } from '../../components/data';
import { Checkbox } from '../../components/fields';
import { ErrorNotice, Loading, Notice } from '../../components/states';
import { toast } from '../../components/toasts';
import { Receipts } from './Receipts';
import { RemovalProgress } from './RemovalProgress';

/** A preview, a confirmation, and then the receipts. */
export function SyncImportDialog({ file, onClose }: { file: File; onClose: () => void }): ReactNode {
  const { data: preview, error } = useQuery(
    queries.desk.import.queryOptions({
      input: { file, isPreview: true },
      queryKey: ['team sync file', file.name, file.lastModified],
      ...ONCE,
    }),
  );
  const [receipts, setReceipts] = useState<Receipt[]>();
  const [isSenderChecked, setSenderChecked] = useState(false);
  if (receipts) return <Receipts receipts={receipts} onClose={onClose} />;

  async function merge(): Promise<void> {
    const result = await api.desk.import({ file, isPreview: false, isConfirmed: isSenderChecked });
    if (result.problems.length > 0) toast(result.problems.join(' '), { tone: 'problem' });
    else
      toast(
        `Imported.${result.removals.count > 0 ? ' Send a team sync file back, to confirm the removals.' : ''}`,
      );
    if (result.receipts.length > 0) setReceipts(result.receipts);
    else onClose();
  }
  const erases = Boolean(preview?.removals.held.length);
  return (
    <Confirm
      title={preview ? `Import the team sync file from ${preview.from}?` : 'Import a team sync file'}
      look={erases ? 'danger' : 'primary'}
      verb={erases ? 'Import and remove site data' : 'Import'}
      disabled={!preview || (preview.doubt !== null && !isSenderChecked)}
      staysOpen
      onConfirm={merge}
      onClose={onClose}
    >
      {preview ? (
        <Facts facts={[['Created', formatTime(preview.exportedAt)], ...importFacts(preview)]} />
      ) : error ? (
        <ErrorNotice error={error} />
      ) : (
        <Loading />
      )}
      {preview?.doubt && (
        <>
          <Notice tone="warning">{preview.doubt}</Notice>
          <Checkbox checked={isSenderChecked} onChange={setSenderChecked}>
            I have checked that a colleague sent this file
          </Checkbox>
        </>
      )}
      <RemovalProgress />
    </Confirm>
  );
}
