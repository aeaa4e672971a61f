import { Database, Download, Play, Square } from 'lucide-react';
import { useRef, type ReactNode } from 'react';
import { formatMs, plural } from '../../../shared/format';
import type { SqlAnswer, SqlQuery, SqlValue } from '../../../shared/reports';
import { api } from '../../api/connection';
import { useAction } from '../../api/use-action';
import { useQuery } from '../../api/use-query';
import { setDraft, useDraft } from '../../app/drafts';
import { go } from '../../app/route';
import { MODIFIER } from '../../app/shortcuts';
import { Button } from '../../components/Button';
import { Field, Form, Select } from '../../components/fields';
import { Grid, type Column } from '../../components/Grid';
import { Panel } from '../../components/layout';
import { saveFile } from '../../components/save-file';
import { Empty, ErrorNotice } from '../../components/states';
import { SchemaPanel } from './SchemaPanel';

const EXAMPLE: SqlQuery = {
  sql: 'SELECT outcome, detail, sum(count) AS domains\nFROM totals WHERE crawl_id = (SELECT max(id) FROM crawls)\nGROUP BY outcome, detail ORDER BY domains DESC',
};
const THE_STORE = 0;

/** Opens the SQL console on a query, and runs it. */
export function openQuery(query: SqlQuery): void {
  setDraft('sql', query);
  setDraft('sql-submitted', { query });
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
  const [query, setQuery] = useDraft('sql', EXAMPLE);
  const { sql, editionId } = query;
  const [submitted, submit] = useDraft<{ query: SqlQuery; at?: number } | undefined>(
    'sql-submitted',
    undefined,
  );
  const { data: editions = [] } = useQuery(() => api.reports.editions());
  // Leaving the screen, or submitting nothing, aborts the call and so kills the query.
  const result = useQuery(
    (signal) => api.reports.query(submitted?.query ?? query, { signal }),
    submitted ?? null,
    { once: true },
  );
  const answer = result.isLoading ? undefined : result.data;
  const exporting = useRef<AbortController>(null);
  const exportCsv = useAction(async () => {
    const { signal } = (exporting.current = new AbortController());
    await api.reports.queryAsCsv(query, { signal }).then(
      (csv) => saveFile('query.csv', csv),
      (error: Error) => signal.aborted || Promise.reject(error),
    );
  }, 'form');

  function cancel(): void {
    exporting.current?.abort();
    submit(null);
  }

  return (
    <div className="split sql-console">
      <div className="stack">
        <Form onSubmit={() => submit({ query, at: Date.now() })}>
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
              isBusy={result.isLoading}
              title={`${MODIFIER}Enter`}
            >
              Run
            </Button>
            <Select
              bare
              label="Run it on"
              value={editionId ?? THE_STORE}
              onChange={(id) => setQuery({ sql, editionId: id || undefined })}
              options={[
                [THE_STORE, 'On the store'],
                ...editions.map(({ id }) => [id, `On edition ${id}`] as const),
              ]}
            />
            {result.isLoading || exportCsv.isBusy ? (
              <Button icon={Square} onClick={cancel}>
                Cancel
              </Button>
            ) : (
              <Button icon={Download} onClick={() => exportCsv.run()}>
                Export CSV
              </Button>
            )}
            <span className="muted push" role="status">
              {answer &&
                `${answer.isTruncated ? 'Only the first ' : ''}${plural(answer.rows.length, 'row')} in ${formatMs(answer.ms)}`}
            </span>
          </div>
          <ErrorNotice error={result.error ?? exportCsv.error} />
        </Form>
        <Panel flush className="grow">
          {answer ? (
            <Grid label="Result" rows={answer.rows} columns={columnsOf(answer)} />
          ) : (
            <Empty icon={Database} title={result.isLoading ? 'Running…' : 'No result yet'}>
              A query runs apart from any crawl, and cannot slow it or change anything.
            </Empty>
          )}
        </Panel>
      </div>
      <SchemaPanel editionId={editionId} />
    </div>
  );
}
