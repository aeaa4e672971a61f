import { api } from './base';

export const optOuts = {
  all: api.optOuts.all.handler(({ context }) => context.services.optOuts.all()),
  history: api.optOuts.history.handler(({ context }) => context.services.optOuts.history()),
  preview: api.optOuts.preview.handler(({ context, input }) => context.services.optOuts.preview(input)),
  add: api.optOuts.add.handler(({ context, input }) => context.services.optOuts.add(input)),
  delete: api.optOuts.delete.handler(({ context, input }) => context.services.optOuts.delete(input)),
  put: api.optOuts.put.handler(({ context, input }) => context.services.optOuts.put(input)),
};
