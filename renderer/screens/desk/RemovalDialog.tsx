import { useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import type { Receipt } from '../../../shared/desk/desk';
import { plural } from '../../../shared/basics/format';
import { api } from '../../api/connection';
import { ONCE, queries } from '../../api/queries';
import { Confirm } from '../../components/Confirm';
import { Facts } from '../../components/data';
import { Checkbox } from '../../components/fields';
import { Loaded } from '../../components/states';
import { Receipts } from './Receipts';
import { RemovalProgress } from './RemovalProgress';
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
  const preview = useQuery(queries.desk.previewRemoval.queryOptions({ input: name, ...ONCE }));
  const [optOut, setOptOut] = useState(true);
  const [receipt, setReceipt] = useState<Receipt>();

  if (receipt) return <Receipts receipts={[receipt]} onClose={onClose} />;

  async function remove(): Promise<void> {
    setReceipt(await api.desk.remove({ name, optOut, caseId }));
  }
  return (
    <Confirm
      title={`Remove the stored data of ${name}?`}
      verb="Remove permanently"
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
                'Also erased from',
                `The database files${backups.length > 0 ? `, and ${plural(backups.length, 'backup')}` : ''}`,
              ],
              ['Crawl totals', 'They do not change'],
            ]}
          />
        )}
      </Loaded>
      <Checkbox checked={optOut} onChange={setOptOut}>
        Also add it to the opt-out list, so that it gets no more requests
      </Checkbox>
      <RemovalProgress />
    </Confirm>
  );
}
