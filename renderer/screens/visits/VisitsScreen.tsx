import { useQuery } from '@tanstack/react-query';
import { Globe, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import type { VisitSummary } from '../../../shared/visits/visits';
import { queries } from '../../api/client';
import { useInfo } from '../../app/app-store';
import { go, useRoute } from '../../app/route';
import { Button } from '../../components/actions';
import { type Column } from '../../components/data';
import { Page, Panel } from '../../components/layout';
import { LoadedGrid } from '../../components/LoadedGrid';
import { Empty } from '../../components/states';
import { AgentPanel } from './AgentPanel';
import { NewVisit } from './NewVisit';
import { Publishers } from './Publishers';
import { VisitBadge, VisitPane } from './VisitPane';
import './visits.css';

const COLUMNS: Column<VisitSummary>[] = [
  {
    heading: 'Pages',
    cell: ({ id, urls }) => urls.map((url) => url.replace('https://', '')).join(', ') || `Visit ${id}`,
  },
  { heading: 'State', width: '66px', cell: ({ state }) => <VisitBadge state={state} /> },
];

export function VisitsScreen(): ReactNode {
  const [, section = 'log'] = useRoute();
  const { identity } = useInfo();
  return (
    <Page fill={section !== 'agent'} title="Visits" section={['visits', section]}>
      {!identity ? (
        <Empty
          icon={Globe}
          title="A visit needs an identity"
          action={
            <Button look="primary" onClick={() => go('settings')}>
              Set an identity
            </Button>
          }
        />
      ) : section === 'publishers' ? (
        <Publishers />
      ) : section === 'agent' ? (
        <AgentPanel />
      ) : (
        <VisitList />
      )}
    </Page>
  );
}

function VisitList(): ReactNode {
  const [, , part] = useRoute();
  const visits = useQuery(queries.visits.all.queryOptions());
  const id = Number(part);
  return (
    <div className="split list-first">
      <Panel
        flush
        title="Visits"
        actions={
          <Button small icon={Plus} onClick={() => go('visits', 'log')}>
            New visit
          </Button>
        }
      >
        <LoadedGrid
          query={visits}
          label="Visits"
          columns={COLUMNS}
          selected={(row) => row.id === id}
          onSelect={(row) => go('visits', 'log', row.id)}
        >
          <Empty icon={Globe} title="No visit yet">
            Each keeps an audit log of its requests.
          </Empty>
        </LoadedGrid>
      </Panel>
      {id ? <VisitPane key={id} id={id} /> : <NewVisit />}
    </div>
  );
}
