import { useQuery } from '@tanstack/react-query';
import { Database, Play, Square } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { formatMs, plural } from '../../../shared/basics/format';
import type { SqlAnswer, SqlQuery, SqlValue } from '../../../shared/reports/reports';
import { api, ONCE, queries } from '../../api/client';
import type { SqlRun } from '../../app/drafts';
import { getDraft, setDraft, useDraft } from '../../app/drafts';
import { go } from '../../app/route';
import { MODIFIER } from '../../app/shortcuts';
import { Button, ExportButton } from '../../components/actions';
import { Facts, Grid, type Column } from '../../components/data';
import { Field, Form, Select } from '../../components/fields';
import { Panel } from '../../components/layout';
import { Empty, ErrorNotice, Loaded } from '../../components/states';

const EXAMPLE: SqlQuery = {
  sql: 'SELECT outcome, detail, sum(count) AS domains\nFROM totals WHERE crawl_id = (SELECT max(id) FROM crawls)\nGROUP BY outcome, detail ORDER BY domains DESC',
};
const THE_DATABASE = 0;

function runQuery(query: SqlQuery): void {
  const running = new AbortController();
  function end(run: Omit<SqlRun, 'query'>): void {
    // Another query, a removal or a change of workspace may have come since.
    if (getDraft('sql-run')?.running === running)
      setDraft('sql-run', running.signal.aborted ? null : { query, ...run });
  }
  getDraft('sql-run')?.running?.abort();
  setDraft('sql-run', { query, running });
  api.reports.query(query, { signal: running.signal }).then(
    (answer) => end({ answer }),
    (error: Error) => end({ error }),
  );
}

/** Opens the SQL console on a query, and runs it. */
export function openQuery(query: SqlQuery): void {
  setDraft('sql', query);
  runQuery(query);
  go('reports', 'sql');
}

function columnsOf({ columns, rows }: SqlAnswer): Column<SqlValue[]>[] {
  return columns.map((heading, index) => ({
    heading,
    width: 'minmax(110px, 1fr)',
    numeric: typeof rows[0]?.[index] === 'number',
    cell: (row) =>
      row[index] === null ? <span className="muted">NULL</span> : String(row[index]).slice(0, 300),
  }));
}

export function SqlConsole(): ReactNode {
  const [typed, setQuery] = useDraft('sql', EXAMPLE);
  const [run] = useDraft('sql-run', undefined);
  const { data: editions } = useQuery(queries.reports.editions.queryOptions());
  // The chosen edition may have been deleted since.
  const query = editions?.every(({ id }) => id !== typed.editionId) ? { sql: typed.sql } : typed;
  const { sql, editionId } = query;
  const isTargetKnown = editionId === undefined || editions !== undefined;
  const isOld = run?.query.sql !== sql || run.query.editionId !== editionId;

  return (
    <div className="split sql-console">
      <div className="stack">
        <Form onSubmit={() => isTargetKnown && !run?.running && runQuery(query)}>
          <Field
            label="A read-only query"
            rows={Math.min(10, Math.max(5, sql.split('\n').length + 1))}
            mono
            value={sql}
            onChange={(text) => setQuery({ ...query, sql: text })}
          />
          <div className="row">
            <Button
              type="submit"
              look="primary"
              icon={Play}
              disabled={!isTargetKnown}
              isBusy={Boolean(run?.running)}
              title={`${MODIFIER}Enter`}
            >
              Run
            </Button>
            <Select
              bare
              label="Run it on"
              value={editionId ?? THE_DATABASE}
              onChange={(id) => setQuery({ sql, editionId: id || undefined })}
              options={[
                [THE_DATABASE, 'On the database'],
                ...(editions ?? []).map(({ id }) => [id, `On edition ${id}`] as const),
              ]}
            />
            <Button icon={Square} disabled={!run?.running} onClick={() => run?.running?.abort()}>
              Cancel
            </Button>
          </div>
          <ErrorNotice error={run?.error ?? null} />
        </Form>
        {run?.answer ? (
          <Result answer={run.answer} query={run.query} isOld={isOld} />
        ) : (
          <Panel flush className="grow">
            <Empty icon={Database} title={run?.running ? 'Running…' : 'No result yet'}>
              A query runs separately from any crawl, and cannot change anything.
            </Empty>
          </Panel>
        )}
      </div>
      <SchemaPanel editionId={editionId} />
    </div>
  );
}

function Result({ answer, query, isOld }: { answer: SqlAnswer; query: SqlQuery; isOld: boolean }): ReactNode {
  const { columns, rows, isTruncated, ms } = answer;
  const [selected, select] = useState<SqlValue[]>();
  // Only a result that was cut is asked for again.
  const asCsv = (): Promise<string> =>
    isTruncated ? api.reports.queryAsCsv(query) : api.reports.asCsv({ columns, rows });
  return (
    <Panel flush className="grow">
      <div className="toolbar row">
        <span className="muted grow" role="status">
          {`${isTruncated ? 'Only the first ' : ''}${plural(rows.length, 'row')} in ${formatMs(ms)}${isOld ? ', from the query as it last ran' : ''}`}
        </span>
        <ExportButton small file="query.csv" of={asCsv}>
          {isTruncated ? 'Export all as CSV' : 'Export CSV'}
        </ExportButton>
      </div>
      <Grid
        label="Result"
        rows={rows}
        columns={columnsOf(answer)}
        selected={(row) => row === selected}
        onSelect={select}
      />
      {selected && (
        <div
          className="sql-row table-note scroll"
          tabIndex={0}
          role="group"
          aria-label="The chosen row, in full"
        >
          <Facts mono facts={columns.map((name, column) => [name, String(selected[column] ?? 'NULL')])} />
        </div>
      )}
    </Panel>
  );
}

function SchemaPanel({ editionId }: { editionId?: number }): ReactNode {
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
