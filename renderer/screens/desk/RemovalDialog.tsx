import { useState, type ReactNode } from 'react';
import type { Receipt } from '../../../shared/desk';
import { plural } from '../../../shared/format';
import { receiptLines } from '../../../shared/receipt';
import { api } from '../../api/connection';
import { useQuery } from '../../api/use-query';
import { setDraft } from '../../app/drafts';
import { Button, CopyButton } from '../../components/Button';
import { Code } from '../../components/Code';
import { Confirm } from '../../components/Confirm';
import { Facts } from '../../components/data';
import { Checkbox } from '../../components/fields';
import { Modal } from '../../components/Modal';
import { Loaded, Notice } from '../../components/states';
import { HeldCards, HeldProbes, HeldVisits } from './holdings';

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
  const preview = useQuery(() => api.desk.previewRemoval(name), [name], { once: true });
  const [optOut, setOptOut] = useState(true);
  const [receipt, setReceipt] = useState<Receipt>();

  if (receipt) {
    const text = receiptLines(receipt).join('\n');
    return (
      <Modal title="Receipt" onClose={onClose}>
        {receipt.problems.length > 0 ? (
          <Notice tone="problem">The removal is not complete.</Notice>
        ) : (
          <Notice tone="ok">Nothing that {name} served is stored any more.</Notice>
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

  async function remove(): Promise<void> {
    setReceipt(await api.desk.remove({ name, optOut, caseId }));
    setDraft('probe', null);
  }
  return (
    <Confirm
      title={`Remove ${name}?`}
      verb="Remove for good"
      disabled={!preview.data}
      staysOpen
      onConfirm={remove}
      onClose={onClose}
    >
      <Loaded query={preview}>
        {({ cards, probes, visits, backups }) => (
          <Facts
            facts={[
              ['Cards', cards.length > 0 ? <HeldCards cards={cards} /> : 'None is stored'],
              ['Visits', visits.length > 0 && <HeldVisits visits={visits} />],
              ['Saved probes', probes.length > 0 ? <HeldProbes probes={probes} /> : 'None is stored'],
              [
                'Also from',
                `The search index, the database's log and its free pages${backups.length > 0 ? `, and ${plural(backups.length, 'backup')}` : ''}`,
              ],
              ['Totals', 'They do not change'],
            ]}
          />
        )}
      </Loaded>
      <Checkbox checked={optOut} onChange={setOptOut}>
        Opt it out too, so that no crawl, probe or visit goes there again
      </Checkbox>
    </Confirm>
  );
}
