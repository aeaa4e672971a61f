import { fork } from 'node:child_process';
import { constants, setPriority } from 'node:os';
import { badInput, unavailable } from '../../shared/basics/errors';
import { formatCount } from '../../shared/basics/format';
import type { SqlAnswer, SqlQuery, SqlResult, TableSchema } from '../../shared/reports/reports';
import { toCsv } from '../base/csv';
import { builtFile } from '../base/package-info';
import { openSqlite, schemaOf, type Database } from '../store/sqlite';
import type { SqlJob, SqlReply } from './sql-worker';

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
      throw badInput(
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

/** A reader keeps the write-ahead log from being emptied, so none may run without a limit. */
const DEADLINE_MS = 60_000;

/** Runs one read-only statement in a process of its own, at low priority. Aborting `signal` kills it. */
function runSql(job: SqlJob, signal?: AbortSignal): Promise<SqlAnswer> {
  return new Promise((resolve, reject) => {
    const child = fork(builtFile('sql-worker.cjs'), {
      signal,
      timeout: DEADLINE_MS,
      killSignal: 'SIGKILL',
      execArgv: [],
      serialization: 'advanced',
      stdio: 'ignore',
    });
    child.once('spawn', () => {
      if (child.pid) setPriority(child.pid, constants.priority.PRIORITY_LOW);
      child.send(job);
    });
    child.once('message', (reply: SqlReply) => {
      child.kill('SIGKILL');
      if ('error' in reply) reject(badInput(reply.error));
      else resolve(reply);
    });
    child.on('error', (error) => reject(signal?.aborted ? unavailable('The query was cancelled.') : error));
    child.once('exit', () =>
      reject(
        unavailable(`The query was stopped: it ran for over ${DEADLINE_MS / 1000} s, or ran out of memory.`),
      ),
    );
  });
}
