import { toCsv } from '../base/csv';
import { api, bytesOf } from './base';

export const reports = {
  editions: api.reports.editions.handler(({ context }) => context.app.reports.editions()),
  page: api.reports.page.handler(async ({ context, input }) =>
    String((await context.app.reports.filesOf(input.id))['index.html']),
  ),
  createEdition: api.reports.createEdition.handler(async ({ context, input }) => ({
    id: await context.app.reports.createEdition(input.crawlId, input.anew, input),
  })),
  deleteEdition: api.reports.deleteEdition.handler(({ context, input }) =>
    context.app.reports.deleteEdition(input.id),
  ),
  download: api.reports.download.handler(
    ({ context, input: { id } }) =>
      new File([new Uint8Array(context.app.reports.edition(id).zip)], `edition-${id}`),
  ),
  compare: api.reports.compare.handler(({ context, input, signal }) =>
    context.app.reports.compare(input.a, input.b, signal),
  ),
  trend: api.reports.trend.handler(({ context, input, signal }) => context.app.studies.trend(input, signal)),
  reconcile: api.reports.reconcile.handler(async ({ context, input }) =>
    context.app.studies.reconcile(input.id, await bytesOf(input.file), input.probes),
  ),
  schema: api.reports.schema.handler(({ context, input }) => context.app.reports.sql.schema(input)),
  query: api.reports.query.handler(({ context, input, signal }) =>
    context.app.reports.sql.rows(input, signal),
  ),
  asCsv: api.reports.asCsv.handler(({ input }) => toCsv(input.columns, input.rows)),
  queryAsCsv: api.reports.queryAsCsv.handler(({ context, input, signal }) =>
    context.app.reports.sql.csv(input, signal),
  ),
};

export const validator = {
  validate: api.validator.validate.handler(({ context, input }) => context.app.cards.validate(input)),
  verify: api.validator.verify.handler(({ context, input }) =>
    context.app.cards.verify(input.card, input.key),
  ),
};
