import { useQuery } from '@tanstack/react-query';
import { Inbox, Plus } from 'lucide-react';
import { useEffect, type ReactNode } from 'react';
import { CASE_KIND_LABELS, CASE_STATE_LABELS, type CaseSummary } from '../../../shared/desk/cases';
import { queries } from '../../api/client';
import { go, replaceRoute, useRoute } from '../../app/route';
import { Button } from '../../components/actions';
import { Badge, type Column } from '../../components/data';
import { Panel } from '../../components/layout';
import { LoadedGrid } from '../../components/LoadedGrid';
import { Empty } from '../../components/states';
import { NewCase } from './CaseEditor';
import { CasePane } from './CasePane';

const dueDay = (day: string): string =>
  new Date(day).toLocaleDateString('en-GB', { day: 'numeric', month: 'short', timeZone: 'UTC' });

const COLUMNS: Column<CaseSummary>[] = [
  { heading: 'No.', width: '26px', numeric: true, muted: true, cell: ({ id }) => id },
  {
    heading: 'Case',
    cell: ({ domains, subject, kind }) => domains.join(', ') || subject || CASE_KIND_LABELS[kind],
  },
  { heading: 'Due', width: '64px', numeric: true, cell: dueCell },
];

function dueCell({ state, isOverdue, dueOn }: CaseSummary): ReactNode {
  if (state === 'open') return isOverdue ? <Badge tone="problem">Overdue</Badge> : dueDay(dueOn);
  return (
    <Badge tone={isOverdue ? 'problem' : state === 'waiting' ? 'info' : 'neutral'}>
      {CASE_STATE_LABELS[state]}
    </Badge>
  );
}

export function CaseList(): ReactNode {
  const [, , part] = useRoute();
  const cases = useQuery(queries.cases.all.queryOptions());
  const id = part === 'new' ? undefined : Number(part) || cases.data?.[0]?.id;
  // Closing a case moves it down the list, and must not put another in its place.
  useEffect(() => {
    if (id && !part) replaceRoute('desk', 'cases', id);
  }, [id, part]);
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
        <LoadedGrid
          query={cases}
          label="Cases"
          columns={COLUMNS}
          selected={(row) => row.id === id}
          onSelect={(row) => go('desk', 'cases', row.id)}
        >
          <Empty icon={Inbox} title="No cases yet">
            A case tracks one request from a site owner. A reply is due five business days after their email.
          </Empty>
        </LoadedGrid>
      </Panel>
      {id ? <CasePane key={id} id={id} /> : cases.data && <NewCase />}
    </div>
  );
}
