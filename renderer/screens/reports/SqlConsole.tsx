import { Database, Download, Play, Square } from 'lucide-react';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import { formatMs, plural } from '../../../shared/format';
import type { SqlAnswer, SqlValue } from '../../../shared/reports';
import { api } from '../../api/connection';
import { useAction } from '../../api/use-action';
import { useQuery } from '../../api/use-query';
import { useDraft } from '../../app/drafts';
import { MODIFIER } from '../../app/shortcuts';
import { Button } from '../../components/Button';
import { Field, Form } from '../../components/fields';
import { Grid, type Column } from '../../components/Grid';
import { Panel } from '../../components/layout';
import { saveFile } from '../../components/save-file';
import { Empty, ErrorNotice, Loaded } from '../../components/states';

const EXAMPLE =
  'SELECT outcome, detail, sum(count) AS domains\nFROM totals WHERE crawl_id = (SELECT max(id) FROM crawls)\nGROUP BY outcome, detail ORDER BY domains DESC';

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
  const [sql, setSql] = useDraft('sql', EXAMPLE);
  const [answer, setAnswer] = useState<SqlAnswer>();
  const schema = useQuery(() => api.reports.schema(), [], { once: true });
  const running = useRef<AbortController>(null);
  useEffect(() => () => running.current?.abort(), []);

  const run = useAction(async (as: 'rows' | 'csv') => {
    const { signal } = (running.current = new AbortController());
    try {
      if (as === 'csv') return saveFile('query.csv', await api.reports.queryAsCsv(sql, { signal }));
      setAnswer(undefined);
      setAnswer(await api.reports.query(sql, { signal }));
    } catch (error) {
      throw signal.aborted ? new Error('The query was cancelled.') : error;
    }
  }, 'form');

  return (
    <div className="split sql-console">
      <div className="stack">
        <Form onSubmit={() => run.run('rows')}>
          <Field label="A read-only query on the store" rows={5} mono value={sql} onChange={setSql} />
          <div className="row">
            <Button type="submit" look="primary" icon={Play} isBusy={run.isBusy} title={`${MODIFIER}Enter`}>
              Run
            </Button>
            {run.isBusy ? (
              <Button icon={Square} onClick={() => running.current?.abort()}>
                Cancel
              </Button>
            ) : (
              <Button icon={Download} onClick={() => run.run('csv')}>
                Export CSV
              </Button>
            )}
            <span className="muted push" role="status">
              {answer &&
                `${answer.isTruncated ? 'Only the first ' : ''}${plural(answer.rows.length, 'row')} in ${formatMs(answer.ms)}`}
            </span>
          </div>
          <ErrorNotice error={run.error} />
        </Form>
        <Panel flush className="grow">
          {answer ? (
            <Grid label="Result" rows={answer.rows} columns={columnsOf(answer)} />
          ) : (
            <Empty icon={Database} title={run.isBusy ? 'Running…' : 'No result yet'}>
              A query runs apart from any crawl, and cannot slow it or change anything.
            </Empty>
          )}
        </Panel>
      </div>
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
    </div>
  );
}
