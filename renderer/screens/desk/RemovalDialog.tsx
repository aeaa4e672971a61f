import { useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { removalFacts } from '../../../shared/desk/descriptions';
import type { Receipt } from '../../../shared/desk/desk';
import { receiptLines } from '../../../shared/desk/receipt';
import { describeRemovalProgress } from '../../../shared/settings/backups';
import { api } from '../../api/connection';
import { ONCE, queries } from '../../api/queries';
import { useLive } from '../../app/app-store';
import { Confirm, Report } from '../../components/dialogs';
import { Checkbox } from '../../components/fields';
import { Loaded, Notice } from '../../components/states';
import { Described } from './Described';

/** A preview, a confirmation, and then the receipt. */
export function RemovalDialog({
  name,
  caseId,
  onClose,
}: {
  name: string;
  caseId?: number;
  onClose: () => void;
}): ReactNode {
  const preview = useQuery(queries.desk.previewRemoval.queryOptions({ input: name, ...ONCE }));
  const [optOut, setOptOut] = useState(true);
  return (
    <Confirm
      title={`Remove the stored data of ${name}?`}
      verb="Remove permanently"
      disabled={!preview.data}
      onConfirm={() => api.desk.remove({ name, optOut, caseId })}
      showResult={(receipt) => <Receipts receipts={[receipt]} onClose={onClose} />}
      onClose={onClose}
    >
      <Loaded query={preview}>{(held) => <Described facts={removalFacts(held)} />}</Loaded>
      <Checkbox checked={optOut} onChange={setOptOut}>
        Also add it to the opt-out list, so that it gets no more requests
      </Checkbox>
      <RemovalProgress />
    </Confirm>
  );
}

export function RemovalProgress(): ReactNode {
  const progress = useLive((live) => live.removalProgress);
  return (
    progress && (
      <p className="muted" role="status">
        {describeRemovalProgress(progress)}
      </p>
    )
  );
}

export function Receipts({
  receipts,
  onClose,
}: {
  receipts: readonly Receipt[];
  onClose: () => void;
}): ReactNode {
  const lines = receipts.flatMap((receipt) => ['', ...receiptLines(receipt)]).slice(1);
  const served = receipts.length === 1 ? receipts[0]?.name : 'these sites';
  return (
    <Report title="Receipt" label="The receipt" lines={lines} onClose={onClose}>
      {receipts.some(({ problems }) => problems.length > 0) ? (
        <Notice tone="problem">The removal is not complete.</Notice>
      ) : (
        <Notice tone="ok">All content from {served} has been deleted from this data folder.</Notice>
      )}
    </Report>
  );
}
