// A query inside SQLite cannot be interrupted from JavaScript, so each gets a process, which can be killed.
// The query runs on a second thread. That leaves the first free to notice if the parent has gone.
import { Worker, isMainThread, parentPort, workerData } from 'node:worker_threads';
import { messageOf } from '../../shared/basics/errors';
import type { SqlAnswer, SqlValue } from '../../shared/reports/reports';
import { openSqlite } from '../store/sqlite';

export interface SqlJob {
  /** A file, or the bytes of one. */
  database: string | Uint8Array;
  sql: string;
  maxRows: number;
}

export type SqlReply = SqlAnswer | { error: string };

const MAX_CHARACTERS = 20_000_000;

function plainValue(value: unknown): SqlValue {
  if (value instanceof Uint8Array) return `(${value.length} bytes)`;
  if (typeof value !== 'bigint') return value as SqlValue;
  return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
}

function answer({ database, sql, maxRows }: SqlJob): SqlReply {
  const started = performance.now();
  try {
    const statement = openSqlite(database, { readonly: true }).prepare<[], unknown[]>(sql);
    if (!statement.readonly || !statement.reader)
      return { error: 'Queries cannot change data. Give one statement that returns rows, such as a SELECT.' };
    const rows: SqlValue[][] = [];
    let size = 0;
    let isTruncated = false;
    for (const row of statement.raw().safeIntegers().iterate()) {
      const values = row.map(plainValue);
      size += values.reduce<number>((total, value) => total + String(value).length, 0);
      if ((isTruncated = rows.length === maxRows || size > MAX_CHARACTERS)) break;
      rows.push(values);
    }
    return {
      columns: statement.columns().map(({ name }) => name),
      rows,
      isTruncated,
      ms: performance.now() - started,
    };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

if (isMainThread) {
  process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
  process.once('message', (job) =>
    new Worker(process.argv[1] ?? '', { workerData: job }).once('message', (reply) => process.send?.(reply)),
  );
} else {
  parentPort?.postMessage(answer(workerData as SqlJob));
}
