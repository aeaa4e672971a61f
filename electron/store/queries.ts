import type { Database, RunResult, Statement } from 'better-sqlite3';
import { getOrInsert } from '../../shared/basics/collections';

const JSON_COLUMNS = new Set([
  ...['list', 'identity', 'live', 'origin', 'network', 'saved_network', 'conditions'],
  ...['urls', 'seal', 'entry', 'result', 'figures', 'warnings', 'analysis'],
  ...['domains', 'history', 'edited_reply', 'erased', 'record'],
]);
const FLAG_COLUMN = /^(is_|counts_)/;

/** How a column appears in a record: `started_at` is the field `startedAt`. */
interface Column {
  name: string;
  field: string;
  read: (stored: unknown) => unknown;
}

function readerOf(column: string): Column['read'] {
  if (FLAG_COLUMN.test(column)) return Boolean;
  // It is part of a key, and so cannot be null.
  if (column === 'detail') return (stored) => stored || null;
  const isJson = JSON_COLUMNS.has(column);
  return (stored): unknown => (isJson && typeof stored === 'string' ? JSON.parse(stored) : stored);
}

function columnOf({ name }: { name: string }): Column {
  const field = name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
  return { name, field: field === 'rankRange' ? 'range' : field, read: readerOf(name) };
}

function storedIn({ field }: Column, record: object): unknown {
  const value: unknown = Reflect.get(record, field) ?? null;
  if (value === null) return field === 'detail' ? '' : null;
  if (typeof value === 'boolean') return Number(value);
  return typeof value === 'object' && !ArrayBuffer.isView(value) ? JSON.stringify(value) : value;
}

/** What every connection gains. Each statement is prepared once, and JSON and flags are converted both ways. */
export class Queries {
  readonly #db: Database;
  readonly #prepared = new Map<string, { statement: Statement; columns: Column[] }>();

  constructor(db: Database) {
    this.#db = db;
  }

  run = (sql: string, ...parameters: unknown[]): RunResult => this.#prepare(sql).statement.run(...parameters);

  rows = <Row>(sql: string, ...parameters: unknown[]): Row[] => {
    const { statement, columns } = this.#prepare(sql);
    return Array.from(statement.raw().iterate(...parameters) as Iterable<unknown[]>, (values) => {
      const record: Record<string, unknown> = {};
      columns.forEach(({ field, read }, index) => (record[field] = read(values[index])));
      return record as Row;
    });
  };

  /** The first column of each row. */
  values = <Value>(sql: string, ...parameters: unknown[]): Value[] => {
    const { statement, columns } = this.#prepare(sql);
    const stored = statement.pluck().all(...parameters);
    return stored.map((columns[0] as Column).read) as Value[];
  };

  /** The first column of the first row. */
  value = <Value>(sql: string, ...parameters: unknown[]): Value | undefined => {
    const { statement, columns } = this.#prepare(sql);
    const stored = statement.pluck().get(...parameters);
    return stored === undefined ? undefined : (columns[0]?.read(stored) as Value);
  };

  /** Gives the row's number. A field without a column is left out, and a column without a field keeps its default. */
  insert = (table: string, record: object): number => {
    const columns = this.#columnsIn(table).filter(({ field }) => field in record);
    const sql = `INSERT INTO ${table} (${columns.map(({ name }) => name).join()}) VALUES (${columns.map(() => '?').join()})`;
    const values = columns.map((column) => storedIn(column, record));
    return Number(this.run(sql, values).lastInsertRowid);
  };

  /** In the row with that number. */
  update = (table: string, id: number, changes: object): void => {
    const columns = this.#columnsIn(table).filter(({ field }) => field in changes);
    const sql = `UPDATE ${table} SET ${columns.map(({ name }) => `${name} = ?`).join()} WHERE rowid = ?`;
    this.run(sql, ...columns.map((column) => storedIn(column, changes)), id);
  };

  #columnsIn(table: string): Column[] {
    return this.#prepare(`SELECT * FROM ${table}`).columns;
  }

  #prepare(sql: string): { statement: Statement; columns: Column[] } {
    return getOrInsert(this.#prepared, sql, () => {
      const statement = this.#db.prepare(sql);
      return { statement, columns: statement.reader ? statement.columns().map(columnOf) : [] };
    });
  }
}
