import type { ReactNode } from 'react';
import type { Receipt } from '../../../shared/desk/desk';
import { receiptLines } from '../../../shared/desk/receipt';
import { Button, CopyButton } from '../../components/Button';
import { Code } from '../../components/Code';
import { Modal } from '../../components/Modal';
import { Notice } from '../../components/states';

export function Receipts({
  receipts,
  onClose,
}: {
  receipts: readonly Receipt[];
  onClose: () => void;
}): ReactNode {
  const text = receipts.map((receipt) => receiptLines(receipt).join('\n')).join('\n\n');
  const served = receipts.length === 1 ? receipts[0]?.name : 'these sites';
  return (
    <Modal title="Receipt" onClose={onClose}>
      {receipts.some(({ problems }) => problems.length > 0) ? (
        <Notice tone="problem">The removal is not complete.</Notice>
      ) : (
        <Notice tone="ok">All content from {served} has been deleted from this data folder.</Notice>
      )}
      <Code label="The receipt" text={text} />
      <div className="row push">
        <CopyButton small={false} text={() => text}>
          Copy receipt
        </CopyButton>
        <Button look="primary" autoFocus onClick={onClose}>
          Done
        </Button>
      </div>
    </Modal>
  );
}
