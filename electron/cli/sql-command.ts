import { Option } from 'commander';
import { describeUnfinished } from '../../shared/crawls/crawls';
import { recordsOf } from '../../shared/reports/figure-view';
import type { App } from '../app/app';
import { printData } from './files';
import { addCommand, recordId, type CliCommand, type CommonOptions } from './options';
import { table } from './table';
import { plain, print, printJson, warn } from './terminal';

interface SqlOptions extends CommonOptions {
  edition?: number;
  csv?: boolean;
}

export function addSqlCommand(program: CliCommand): void {
  addCommand(program, 'sql <query>', "run one read-only query on the database, or on an edition's aggregates")
    .option('--edition <n>', "run it on this edition's aggregates", recordId)
    .addOption(new Option('--csv', 'print CSV').conflicts('json'))
    .addHelpText('after', '\nTo see the tables: canvass sql "SELECT sql FROM sqlite_schema"')
    .appAction(runQuery);
}

async function runQuery(
  { reports, crawls }: App,
  sql: string,
  { edition, csv, json }: SqlOptions,
): Promise<void> {
  const query = { sql, editionId: edition };
  if (!edition) warn(crawls.all().map(describeUnfinished));
  if (csv) return printData(await reports.sql.csv(query));
  const { columns, rows } = await reports.sql.whole(query);
  if (!json)
    return print(
      table(
        columns.map(plain),
        rows.map((row) => row.map((value) => plain(String(value ?? 'NULL')))),
      ),
    );
  // A join can give two columns one name, and an object can hold only one of them.
  const names = columns.map((name, column) =>
    columns.indexOf(name) === column ? name : `${name}:${column + 1}`,
  );
  recordsOf({ columns: names, rows }).forEach(printJson);
}
