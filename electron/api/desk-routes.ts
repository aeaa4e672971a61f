import { api } from './base';

export const desk = {
  lookUp: api.desk.lookUp.handler(({ context, input }) => context.services.records.lookUp(input)),
  previewRemoval: api.desk.previewRemoval.handler(({ context, input }) =>
    context.services.removals.preview(input),
  ),
  remove: api.desk.remove.handler(({ context, input }) => {
    // A probe that is still in memory could otherwise be saved after the removal.
    context.probeRuns.clear();
    return context.services.removals.remove(input.name, input);
  }),
  checkSignature: api.desk.checkSignature.handler(({ context, input }) =>
    context.services.signatureChecks.check(input, input.caseId),
  ),
};
