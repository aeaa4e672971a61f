import { Inbox, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { CASE_KIND_LABELS, type CaseSummary } from '../../../shared/cases';
import { api } from '../../api/connection';
import { useQuery } from '../../api/use-query';
import { go, useRoute } from '../../app/route';
import { Button } from '../../components/Button';
import { Badge } from '../../components/data';
import { Grid, type Column } from '../../components/Grid';
import { Panel } from '../../components/layout';
import { Empty, Loaded } from '../../components/states';
import { CasePane } from './CasePane';
import { NewCase } from './NewCase';

const dueDay = (day: string): string =>
  new Date(day).toLocaleDateString('en-GB', { day: 'numeric', month: 'short', timeZone: 'UTC' });

const COLUMNS: Column<CaseSummary>[] = [
  { heading: 'No.', width: '26px', numeric: true, cell: ({ id }) => <span className="muted">{id}</span> },
  {
    heading: 'Case',
    width: 'minmax(0, 1fr)',
    cell: ({ domains, subject, kind }) => domains.join(', ') || subject || CASE_KIND_LABELS[kind],
  },
  {
    heading: 'Due',
    width: '64px',
    numeric: true,
    cell: ({ state, isOverdue, dueOn }) =>
      isOverdue ? (
        <Badge tone="problem">Overdue</Badge>
      ) : state === 'closed' ? (
        <Badge>Closed</Badge>
      ) : (
        dueDay(dueOn)
      ),
  },
];

export function CaseList(): ReactNode {
  const [, , part] = useRoute();
  const cases = useQuery(() => api.cases.all());
  const id = part === 'new' ? undefined : Number(part) || cases.data?.[0]?.id;
  return (
    <div className="split list-first">
      <Panel
        flush
        title="Cases"
        actions={
          <Button small icon={Plus} onClick={() => go('desk', 'cases', 'new')}>
            New case
          </Button>
        }
      >
        <Loaded query={cases}>
          {(all) =>
            all.length > 0 ? (
              <Grid
                label="Cases"
                rows={all}
                columns={COLUMNS}
                selected={(row) => row.id === id}
                onSelect={(row) => go('desk', 'cases', row.id)}
              />
            ) : (
              <Empty icon={Inbox} title="No cases yet">
                Each is due five business days after its email.
              </Empty>
            )
          }
        </Loaded>
      </Panel>
      {id ? <CasePane key={id} id={id} /> : cases.data && <NewCase />}
    </div>
  );
}
