import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { ONCE, queries } from '../../api/queries';
import { Panel } from '../../components/layout';
import { Loaded } from '../../components/states';

export function SchemaPanel({ editionId }: { editionId?: number }): ReactNode {
  const schema = useQuery(queries.reports.schema.queryOptions({ input: editionId, ...ONCE }));
  return (
    <Panel title="Schema">
      <Loaded query={schema}>
        {(tables) => (
          <div className="scroll schema mono">
            {tables.map(({ name, columns }) => (
              <details key={name} open={name === 'totals'}>
                <summary>{name}</summary>
                {columns.map((column) => (
                  <div key={column.name} className="row">
                    {column.name}
                    <span className="muted push">{column.type.toLowerCase()}</span>
                  </div>
                ))}
              </details>
            ))}
          </div>
        )}
      </Loaded>
    </Panel>
  );
}
