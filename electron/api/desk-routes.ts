import { api, bytesOf } from './base';

export const cases = {
  all: api.cases.all.handler(({ context }) => context.app.desk.cases.all()),
  get: api.cases.get.handler(({ context, input }) => context.app.desk.cases.get(input.id)),
  propose: api.cases.propose.handler(async ({ context, input }) =>
    context.app.desk.cases.propose(await bytesOf(input)),
  ),
  read: api.cases.read.handler(({ context, input }) => context.app.desk.cases.read(input)),
  probe: api.cases.probe.handler(({ context, input }) =>
    context.app.desk.cases.probe(input.id, input.domain),
  ),
  open: api.cases.open.handler(({ context, input }) => ({ id: context.app.desk.cases.open(input) })),
  change: api.cases.change.handler(({ context, input }) => context.app.desk.cases.change(input.id, input)),
  addNote: api.cases.addNote.handler(({ context, input }) =>
    context.app.desk.cases.addNote(input.id, input.text),
  ),
  optOut: api.cases.optOut.handler(({ context, input }) => context.app.desk.cases.optOut(input.id)),
  openReply: api.cases.openReply.handler(async ({ context, input }) =>
    context.host.desktop.composeMail({
      ...(await context.app.desk.cases.get(input.id)).reply,
      body: input.body,
    }),
  ),
  saveReply: api.cases.saveReply.handler(({ context, input }) =>
    context.app.desk.cases.saveReply(input.id, input.reply),
  ),
};

export const optOuts = {
  search: api.optOuts.search.handler(({ context, input }) => context.app.desk.optOuts.search(input)),
  history: api.optOuts.history.handler(({ context }) => context.app.desk.optOuts.history()),
  readFile: api.optOuts.readFile.handler(async ({ context, input }) =>
    context.app.desk.optOuts.readFile(await bytesOf(input)),
  ),
  export: api.optOuts.export.handler(({ context, input }) => context.app.desk.optOuts.export(input)),
  preview: api.optOuts.preview.handler(({ context, input }) => context.app.desk.optOuts.preview(input)),
  add: api.optOuts.add.handler(({ context, input }) => context.app.desk.optOuts.add(input)),
  delete: api.optOuts.delete.handler(({ context, input }) => context.app.desk.optOuts.delete(input)),
  put: api.optOuts.put.handler(({ context, input }) => context.app.desk.optOuts.put(input)),
  takeBack: api.optOuts.takeBack.handler(({ context, input }) => context.app.desk.optOuts.takeBack(input)),
};

export const desk = {
  lookUp: api.desk.lookUp.handler(({ context, input }) => context.app.desk.records.lookUp(input)),
  previewRemoval: api.desk.previewRemoval.handler(({ context, input }) =>
    context.app.desk.removals.preview(input),
  ),
  remove: api.desk.remove.handler(({ context, input }) =>
    context.app.desk.removals.remove(input.name, input).finally(() => context.monitor.look()),
  ),
  checkSignature: api.desk.checkSignature.handler(({ context, input }) =>
    context.app.desk.signatureChecks.check(input, input.caseId),
  ),
  exportSite: api.desk.exportSite.handler(async ({ context, input }) =>
    context.app.desk.exportSite(await context.app.desk.records.lookUp(input.name), input.caseId),
  ),
  retire: api.desk.retire.handler(({ context, input }) => void context.app.desk.team.retire(input)),
  declareOnlyMachine: api.desk.declareOnlyMachine.handler(({ context, input }) =>
    context.app.desk.team.declareOnlyMachine(input),
  ),
  team: api.desk.team.handler(({ context }) => context.app.desk.team.view()),
  export: api.desk.export.handler(({ context, input }) => context.app.desk.files.export(input)),
  import: api.desk.import.handler(async ({ context, input: { file, isPreview, isConfirmed } }) => {
    return context.app.desk.files
      .import(await bytesOf(file), isPreview, isConfirmed)
      .finally(() => context.monitor.look());
  }),
};
