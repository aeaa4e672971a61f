import { useQuery } from '@tanstack/react-query';
import { BellOff, SearchX } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { plural } from '../../../shared/basics/format';
import type { OptOut } from '../../../shared/desk/opt-outs';
import { queries } from '../../api/queries';
import { useDraft } from '../../app/drafts';
import { Badge } from '../../components/data';
import { SearchBox } from '../../components/fields';
import { Grid, type Column } from '../../components/Grid';
import { Panel } from '../../components/layout';
import { Empty, Loaded } from '../../components/states';
import { useSettled } from '../../components/use-settled';
import { AddOptOuts } from './AddOptOuts';
import { EditOptOut } from './EditOptOut';
import { OptOutTransfer } from './OptOutTransfer';

const COLUMNS: Column<OptOut>[] = [
  {
    heading: 'Name',
    width: 'minmax(0, 1.2fr)',
    cell: ({ name, scope }) => (
      <>
        {name} {scope === 'hosts' && <Badge>name and www only</Badge>}
      </>
    ),
  },
  { heading: 'Reason', muted: true, cell: ({ reason }) => reason },
  { heading: 'Date', width: '96px', numeric: true, muted: true, cell: ({ requestedOn }) => requestedOn },
];

export function OptOutList(): ReactNode {
  const [search, setSearch] = useDraft('opt-out-search', '');
  const settled = useSettled(search.trim());
  const optOuts = useQuery(queries.optOuts.search.queryOptions({ input: settled }));
  const [selectedName, setSelectedName] = useState<string>();
  const rows = optOuts.data ?? [];
  const selected = rows.find(({ name }) => name === selectedName);

  return (
    <div className="split">
      <Panel flush>
        <div className="toolbar row">
          <SearchBox label="Search the opt-outs" value={search} onChange={setSearch} />
          <span className="muted number" role="status">
            {optOuts.data && plural(rows.length, 'entry', 'entries')}
          </span>
          <OptOutTransfer />
        </div>
        <Loaded query={optOuts}>
          {() =>
            rows.length > 0 ? (
              <Grid
                label="Opt-outs"
                rows={rows}
                columns={COLUMNS}
                selected={(row) => row === selected}
                onSelect={({ name }) => setSelectedName(name)}
              />
            ) : settled ? (
              <Empty icon={SearchX} title="Nothing matches" />
            ) : (
              <Empty icon={BellOff} title="Nobody has opted out">
                A name on this list gets no request at all. A running crawl obeys it within a second.
              </Empty>
            )
          }
        </Loaded>
      </Panel>
      {selected ? (
        <EditOptOut key={selected.name} optOut={selected} onClose={() => setSelectedName(undefined)} />
      ) : (
        <AddOptOuts />
      )}
    </div>
  );
}
