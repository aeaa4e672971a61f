import type { Statement } from 'better-sqlite3';
import { getOrInsert } from '../../shared/basics/collections';
import type { Range } from '../../shared/census/ranges';
import type { UnseenCause } from '../../shared/crawls/conditions';
import type { CrawlSummary } from '../../shared/crawls/crawls';
import { columnsOf, rowsOf, type Database } from './sqlite';

/** A row of `crawls`. */
export interface StoredCrawl extends Pick<
  CrawlSummary,
  | 'uid'
  | 'state'
  | 'list'
  | 'identity'
  | 'startedAt'
  | 'finishedAt'
  | 'live'
  | 'isRestored'
  | 'vantage'
  | 'origin'
  | 'redirectedOffSite'
> {
  updatedAt: string;
  nextPosition: number;
  countsInconclusive: boolean;
  /** The `uid` of the crawl whose cards it follows. */
  baseline: string | null;
}

type Fields = Record<string, unknown>;

const fieldOf = (column: string): string =>
  column === 'rank_range' ? 'range' : column.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());

const JSON_FIELDS = new Set(['list', 'identity', 'live', 'origin', 'network', 'savedNetwork', 'conditions']);
const FLAGS = new Set(['isRestored', 'countsInconclusive']);

function toStored(field: string, value: unknown): unknown {
  if (JSON_FIELDS.has(field)) return value && JSON.stringify(value);
  if (FLAGS.has(field)) return Number(value);
  // It is part of a key, and so cannot be null.
  return field === 'detail' ? (value ?? '') : value;
}

function fromStored(field: string, value: unknown): unknown {
  if (JSON_FIELDS.has(field)) return JSON.parse(String(value));
  if (FLAGS.has(field)) return value === 1;
  return field === 'detail' ? value || null : value;
}

/** Gives the last row's number. The first record's fields choose the columns, and the other columns keep their defaults. */
export function insertRecords(db: Database, table: string, records: readonly object[], shared = {}): number {
  if (records.length === 0) return 0;
  const columns = columnsOf(db, table).filter((column) => fieldOf(column) in { ...records[0], ...shared });
  const fields = columns.map(fieldOf);
  const insert = db.prepare(
    `INSERT INTO ${table} (${columns.join()}) VALUES (${fields.map(() => '?').join()})`,
  );
  let id = 0;
  for (const record of records) {
    const values: Fields = { ...record, ...shared };
    id = Number(insert.run(fields.map((field) => toStored(field, values[field]))).lastInsertRowid);
  }
  return id;
}

/** One crawl's rows in each table, as records: the column `started_at` is the field `startedAt`. */
export class CrawlRows {
  private readonly statements = new Map<string, Statement>();

  constructor(
    private readonly db: Database,
    private readonly crawlId: number,
  ) {}

  crawl(): StoredCrawl | undefined {
    return this.select<StoredCrawl>('crawls', 'id = ?')[0];
  }

  all<Row>(table: string, order?: string): Row[] {
    return this.select(table, order ? `crawl_id = ? ORDER BY ${order}` : 'crawl_id = ?');
  }

  add(table: string, records: readonly object[]): void {
    insertRecords(this.db, table, records, { crawlId: this.crawlId });
  }

  addUnprocessed(range: Range, cause: UnseenCause, count: number): void {
    this.run(
      'UPDATE crawl_ranges SET unprocessed = unprocessed + ? WHERE crawl_id = :crawlId AND rank_range = ?',
      count,
      range,
    );
    this.count('unseen_totals', [range, cause], count);
  }

  /** For a table that has only its key and a count. */
  count(table: string, key: readonly string[], amount = 1): void {
    const row = `:crawlId, ${'?, '.repeat(key.length)}?`;
    this.run(
      `INSERT INTO ${table} VALUES (${row}) ON CONFLICT DO UPDATE SET count = count + excluded.count`,
      ...key,
      amount,
    );
  }

  /** `values` fill each `?`, and `:crawlId` is this crawl. */
  run(sql: string, ...values: unknown[]): void {
    getOrInsert(this.statements, sql, () => this.db.prepare(sql)).run(...values, { crawlId: this.crawlId });
  }

  private select<Row>(table: string, condition: string): Row[] {
    const columns = columnsOf(this.db, table).filter((column) => column !== 'crawl_id' && column !== 'id');
    const named = columns.map((column) => `${column} AS "${fieldOf(column)}"`);
    const rows = rowsOf<Fields>(
      this.db,
      `SELECT ${named.join()} FROM ${table} WHERE ${condition}`,
      this.crawlId,
    );
    for (const row of rows) for (const field in row) row[field] = fromStored(field, row[field]);
    return rows as Row[];
  }
}
