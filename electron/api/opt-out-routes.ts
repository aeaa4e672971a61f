import { exportOptOuts, readOptOutFile } from '../desk/opt-out-file';
import { api } from './base';
import { bytesOf } from './files';

export const optOuts = {
  all: api.optOuts.all.handler(({ context }) => context.services.optOuts.all()),
  history: api.optOuts.history.handler(({ context }) => context.services.optOuts.history()),
  readFile: api.optOuts.readFile.handler(async ({ input }) => readOptOutFile(await bytesOf(input))),
  export: api.optOuts.export.handler(({ context, input }) =>
    exportOptOuts(context.services.optOuts.all(), input),
  ),
  preview: api.optOuts.preview.handler(({ context, input }) => context.services.optOuts.preview(input)),
  add: api.optOuts.add.handler(({ context, input }) => context.services.optOuts.add(input)),
  delete: api.optOuts.delete.handler(({ context, input }) => context.services.optOuts.delete(input)),
  put: api.optOuts.put.handler(({ context, input }) => context.services.optOuts.put(input)),
};
