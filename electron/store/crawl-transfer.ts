// A finished crawl's rows, on their way to and from a crawl file.
import type { CrawlOrigin, CrawlRun, CrawlSummary } from '../../shared/crawls/crawls';
import type { SqlValue } from '../../shared/reports/reports';
import { columnsOf, type Database } from './sqlite';
import { TABLE_POLICIES } from './table-policies';

type FileRow = Record<string, SqlValue>;

export interface ImportedCrawl extends Pick<
  CrawlSummary,
  'uid' | 'list' | 'identity' | 'vantage' | 'startedAt' | 'finishedAt'
> {
  baseline: string | null;
  countsInconclusive: boolean;
  runs: Omit<CrawlRun, 'keyId'>[];
}

export const CRAWL_FILE_TABLES: [table: string, member: string][] = TABLE_POLICIES.flatMap(
  ([table, { inCrawlFile }]) => (inCrawlFile ? [[table, inCrawlFile]] : []),
);

const fieldOf = (column: string): string =>
  column === 'rank_range' ? 'range' : column.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());

/** By their members. */
export function rowsOfCrawl(db: Database, crawlId: number): Record<string, FileRow[]> {
  const entries = CRAWL_FILE_TABLES.map(([table, member]) => {
    const fields = columnsOf(db, table).flatMap((column) =>
      column === 'crawl_id' ? [] : `${column} AS "${fieldOf(column)}"`,
    );
    return [
      member,
      db.prepare<[number], FileRow>(`SELECT ${fields.join()} FROM ${table} WHERE crawl_id = ?`).all(crawlId),
    ] as const;
  });
  return Object.fromEntries(entries);
}

export function idOfCrawl(db: Database, uid: string): number | undefined {
  return db.prepare<[string], number>('SELECT id FROM crawls WHERE uid = ?').pluck().get(uid);
}

/** Gives its number. Call it in a transaction. A column that the file does not have keeps its default. */
export function addImportedCrawl(db: Database, crawl: ImportedCrawl, origin: CrawlOrigin): number {
  const insert = (table: string, rows: readonly object[], fixed: object): number => {
    const columns = columnsOf(db, table).filter((column) => fieldOf(column) in { ...rows[0], ...fixed });
    const statement = db.prepare(
      `INSERT INTO ${table} (${columns.join()}) VALUES (${columns.map(() => '?').join()})`,
    );
    let id = 0;
    for (const row of rows) {
      const fields: Record<string, unknown> = { ...row, ...fixed };
      id = Number(
        statement.run(columns.map((column) => stored(column, fields[fieldOf(column)]))).lastInsertRowid,
      );
    }
    return id;
  };
  const crawlId = insert('crawls', [crawl], { state: 'finished', origin, updatedAt: crawl.finishedAt });
  insert('crawl_runs', crawl.runs, { crawlId, keyId: '' });
  for (const [table, member] of CRAWL_FILE_TABLES) {
    const rows = Reflect.get(crawl, member) as FileRow[] | undefined;
    if (rows?.length) insert(table, rows, { crawlId });
  }
  db.prepare(
    'UPDATE crawls SET next_position = (SELECT sum(listed) FROM crawl_ranges WHERE crawl_id = :crawlId) WHERE id = :crawlId',
  ).run({ crawlId });
  return crawlId;
}

function stored(column: string, value: unknown): unknown {
  if (typeof value === 'boolean') return Number(value);
  // It is part of a key.
  if (column === 'detail') return value ?? '';
  return value !== null && typeof value === 'object' ? JSON.stringify(value) : value;
}
