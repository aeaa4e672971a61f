import { useQuery } from '@tanstack/react-query';
import { History } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatTime } from '../../../shared/basics/format';
import type { OptOutEvent } from '../../../shared/desk/opt-outs';
import { queries } from '../../api/queries';
import { Badge } from '../../components/data';
import { Grid, type Column } from '../../components/Grid';
import { Panel } from '../../components/layout';
import { Empty, Loaded } from '../../components/states';

const COLUMNS: Column<OptOutEvent>[] = [
  { heading: 'When', width: '140px', muted: true, cell: ({ at }) => formatTime(at) },
  {
    heading: 'Change',
    width: '70px',
    cell: ({ action }) =>
      action === 'added' ? <Badge tone="ok">Added</Badge> : <Badge tone="warning">Deleted</Badge>,
  },
  { heading: 'Name', cell: ({ name }) => name },
  { heading: 'Reason', muted: true, cell: ({ reason }) => reason },
  { heading: 'By', width: '110px', cell: ({ actor }) => actor },
];

export function OptOutHistory(): ReactNode {
  const history = useQuery(queries.optOuts.history.queryOptions());
  return (
    <Panel flush className="grow">
      <Loaded query={history}>
        {(events) =>
          events.length > 0 ? (
            <Grid label="Opt-out history" rows={events} columns={COLUMNS} />
          ) : (
            <Empty icon={History} title="No changes yet">
              Every addition and deletion is recorded here.
            </Empty>
          )
        }
      </Loaded>
    </Panel>
  );
}
