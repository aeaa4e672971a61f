import { unzipSync } from 'fflate';
import { Problem } from '../../shared/errors';
import { formatCount } from '../../shared/format';
import { validateCard } from '../cards/validate';
import { toCsv } from '../csv';
import { runSql, schemaOf } from '../reports/sql-console';
import { api } from './base';

const ROWS_SHOWN = 50_000;
const ROWS_EXPORTED = 200_000;

export const reports = {
  editions: api.reports.editions.handler(({ context }) => context.services.reports.editions()),
  edition: api.reports.edition.handler(({ context, input }) => ({
    ...context.services.reports.edition(input.id),
    zip: undefined,
  })),
  publish: api.reports.publish.handler(async ({ context, input }) => ({
    id: await context.services.reports.publish(input.crawlId, input.anew),
  })),
  download: api.reports.download.handler(({ context, input: { id, part } }) => {
    const { zip } = context.services.reports.edition(id);
    const bytes = part === 'all' ? zip : (unzipSync(zip)['index.html'] ?? []);
    return new File([new Uint8Array(bytes)], `edition-${id}`);
  }),
  compare: api.reports.compare.handler(({ context, input }) =>
    context.services.reports.compare(input.a, input.b),
  ),
  schema: api.reports.schema.handler(({ context }) => schemaOf(context.services.db)),
  query: api.reports.query.handler(({ context, input, signal }) =>
    runSql({ file: context.services.folder.database, sql: input, maxRows: ROWS_SHOWN }, signal),
  ),
  queryAsCsv: api.reports.queryAsCsv.handler(async ({ context, input, signal }) => {
    const { columns, rows, isTruncated } = await runSql(
      { file: context.services.folder.database, sql: input, maxRows: ROWS_EXPORTED },
      signal,
    );
    if (isTruncated)
      throw new Problem(
        'bad-input',
        `The result is over ${formatCount(ROWS_EXPORTED)} rows or 20 MB, and a part would mislead. Narrow the query.`,
      );
    return toCsv(columns, rows);
  }),
};

export const validator = {
  validate: api.validator.validate.handler(({ input }) => validateCard(input)),
  verify: api.validator.verify.handler(({ context: { services }, input }) =>
    services.verifyCard(input.card, input.key, services.networkSettings()),
  ),
};
