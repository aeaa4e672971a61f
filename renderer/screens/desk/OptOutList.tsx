import { BellOff, SearchX } from 'lucide-react';
import { useMemo, useState, type ReactNode } from 'react';
import { plural } from '../../../shared/format';
import type { OptOut } from '../../../shared/opt-outs';
import { api } from '../../api/connection';
import { useQuery } from '../../api/use-query';
import { useDraft } from '../../app/drafts';
import { Badge } from '../../components/data';
import { SearchBox } from '../../components/fields';
import { Grid, type Column } from '../../components/Grid';
import { Panel } from '../../components/layout';
import { Empty, Loaded } from '../../components/states';
import { AddOptOuts } from './AddOptOuts';
import { EditOptOut } from './EditOptOut';
import { OptOutTransfer } from './OptOutTransfer';

const COLUMNS: Column<OptOut>[] = [
  {
    heading: 'Name',
    width: 'minmax(0, 1.2fr)',
    cell: ({ name, scope }) => (
      <>
        {name} {scope === 'hosts' && <Badge>two hosts</Badge>}
      </>
    ),
  },
  {
    heading: 'Reason',
    width: 'minmax(0, 1fr)',
    cell: ({ reason }) => <span className="muted">{reason}</span>,
  },
  {
    heading: 'Date',
    width: '96px',
    numeric: true,
    cell: ({ requestedOn }) => <span className="muted">{requestedOn}</span>,
  },
];

/** A search for a host also finds the entry of its parent, which is what covers it. */
function matching(all: OptOut[], search: string): OptOut[] {
  const text = search.trim().toLowerCase();
  return text
    ? all.filter(
        ({ name, reason }) =>
          name.includes(text) || text.endsWith(`.${name}`) || reason.toLowerCase().includes(text),
      )
    : all;
}

export function OptOutList(): ReactNode {
  const optOuts = useQuery(() => api.optOuts.all());
  const [search, setSearch] = useDraft('opt-out-search', '');
  const [selectedName, setSelectedName] = useState<string>();
  const rows = useMemo(() => matching(optOuts.data ?? [], search), [optOuts.data, search]);
  const selected = rows.find(({ name }) => name === selectedName);

  return (
    <div className="split">
      <Panel flush>
        <div className="toolbar">
          <SearchBox label="Search the opt-outs" value={search} onChange={setSearch} />
          <span className="muted number" role="status">
            {plural(rows.length, 'entry', 'entries')}
          </span>
          <OptOutTransfer />
        </div>
        <Loaded query={optOuts}>
          {(all) =>
            rows.length > 0 ? (
              <Grid
                label="Opt-outs"
                rows={rows}
                columns={COLUMNS}
                selected={(row) => row === selected}
                onSelect={({ name }) => setSelectedName(name)}
              />
            ) : all.length > 0 ? (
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
        <EditOptOut
          key={JSON.stringify(selected)}
          optOut={selected}
          onClose={() => setSelectedName(undefined)}
        />
      ) : (
        <AddOptOuts />
      )}
    </div>
  );
}
