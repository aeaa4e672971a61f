import { unzipSync } from 'fflate';
import { validateCard } from '../cards/validate';
import { api } from './base';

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
  schema: api.reports.schema.handler(({ context, input }) => context.services.sqlConsole.schema(input)),
  query: api.reports.query.handler(({ context, input, signal }) =>
    context.services.sqlConsole.rows(input, signal),
  ),
  queryAsCsv: api.reports.queryAsCsv.handler(({ context, input, signal }) =>
    context.services.sqlConsole.csv(input, signal),
  ),
};

export const validator = {
  validate: api.validator.validate.handler(({ input }) => validateCard(input)),
  verify: api.validator.verify.handler(({ context: { services }, input }) =>
    services.verifyCard(input.card, input.key, services.networkSettings()),
  ),
};
