import { Problem } from '../../shared/basics/errors';
import { formatCount } from '../../shared/basics/format';
import type { SqlAnswer, SqlQuery, SqlResult, TableSchema } from '../../shared/reports/reports';
import { toCsv } from '../base/csv';
import { openSqlite, type Database } from '../store/sqlite';
import { runSql } from './run-sql';

const ROWS_SHOWN = 50_000;
const ROWS_EXPORTED = 200_000;

/** Read-only queries, on the database or on an edition's aggregates. */
export class SqlConsole {
  constructor(
    private readonly db: Database,
    private readonly filesOfEdition: (id: number) => Promise<Record<string, Uint8Array>>,
    private readonly storeAnalyses: () => Promise<void>,
  ) {}

  async schema(editionId?: number): Promise<TableSchema[]> {
    const db = editionId ? openSqlite(await this.aggregatesOf(editionId)) : this.db;
    const tables = schemaOf(db);
    if (db !== this.db) db.close();
    return tables;
  }

  async rows({ sql, editionId }: SqlQuery, signal?: AbortSignal, maxRows = ROWS_SHOWN): Promise<SqlAnswer> {
    if (!editionId) await this.storeAnalyses();
    return runSql(
      { database: editionId ? await this.aggregatesOf(editionId) : this.db.name, sql, maxRows },
      signal,
    );
  }

  /** For an export, which is all of the result or an error. */
  async whole(query: SqlQuery, signal?: AbortSignal): Promise<SqlResult> {
    const { columns, rows, isTruncated } = await this.rows(query, signal, ROWS_EXPORTED);
    if (isTruncated)
      throw new Problem(
        'bad-input',
        `The result is over ${formatCount(ROWS_EXPORTED)} rows or 20 MB, which is the limit for an export. Narrow the query.`,
      );
    return { columns, rows };
  }

  async csv(query: SqlQuery, signal?: AbortSignal): Promise<string> {
    const { columns, rows } = await this.whole(query, signal);
    return toCsv(columns, rows);
  }

  private async aggregatesOf(editionId: number): Promise<Uint8Array> {
    return (await this.filesOfEdition(editionId))['aggregates.sqlite'] ?? new Uint8Array();
  }
}

function schemaOf(db: Database): TableSchema[] {
  const tables = db
    .prepare<[], string>(
      `SELECT name FROM pragma_table_list WHERE type IN ('table', 'virtual') AND name NOT LIKE 'sqlite%' ORDER BY name`,
    )
    .pluck()
    .all();
  const columns = db.prepare<[string], TableSchema['columns'][number]>(
    'SELECT name, type FROM pragma_table_info(?)',
  );
  return tables.map((name) => ({ name, columns: columns.all(name) }));
}
