import { mailtoOf } from '../../shared/desk';
import { strangersTo } from '../desk/read-email';
import { checkSite } from '../publish/check-site';
import { buildSiteKit } from '../publish/site-kit';
import { api } from './base';
import { bytesOf, zipOf } from './files';

export const desk = {
  lookUp: api.desk.lookUp.handler(({ context, input }) => context.services.records.lookUp(input)),
  previewRemoval: api.desk.previewRemoval.handler(({ context, input }) =>
    context.services.removals.preview(input),
  ),
  remove: api.desk.remove.handler(({ context, input }) => {
    // A probe that is still in memory could otherwise be saved after the removal.
    context.probeRuns.clear();
    context.services.visits.forgetPages();
    return context.services.removals.remove(input.name, input);
  }),
  checkSignature: api.desk.checkSignature.handler(({ context, input }) =>
    context.services.signatureChecks.check(input, input.caseId),
  ),
};

export const cases = {
  all: api.cases.all.handler(({ context }) => context.services.cases.all()),
  get: api.cases.get.handler(({ context, input }) => context.services.cases.get(input.id)),
  propose: api.cases.propose.handler(async ({ context, input }) => {
    const draft = await context.services.cases.propose(await bytesOf(input));
    return { ...draft, strangers: strangersTo(draft.sender, draft.domains) };
  }),
  open: api.cases.open.handler(({ context, input }) => ({ id: context.services.cases.open(input) })),
  change: api.cases.change.handler(({ context, input }) => context.services.cases.change(input.id, input)),
  addNote: api.cases.addNote.handler(({ context, input }) =>
    context.services.cases.addNote(input.id, input.text),
  ),
  optOut: api.cases.optOut.handler(({ context, input }) => context.services.cases.optOut(input.id)),
  openReply: api.cases.openReply.handler(({ context, input }) =>
    context.host.desktop.composeMail(
      mailtoOf({ ...context.services.cases.get(input.id).reply, body: input.body }),
    ),
  ),
};

export const keys = {
  all: api.keys.all.handler(({ context }) => context.services.identities.keyInfo()),
  rotate: api.keys.rotate.handler(
    ({ context, input }) => void context.services.identities.keys[input].rotate(),
  ),
  siteKit: api.keys.siteKit.handler(({ context }) => {
    const { files, lapsesAt } = buildSiteKit(
      context.services.identities,
      context.services.visits.agentSettings(),
    );
    return { zip: zipOf('site-kit.zip', files), lapsesAt };
  }),
  checkSite: api.keys.checkSite.handler(({ context: { services } }) =>
    services.fetching(services.networkSettings(), (fetch) =>
      checkSite(services.identities, fetch, services.visits.all().length > 0),
    ),
  ),
};

export const backups = {
  all: api.backups.all.handler(({ context }) => context.services.backups.all()),
  create: api.backups.create.handler(({ context }) => context.services.backups.create()),
  restore: api.backups.restore.handler(({ context, input }) => context.services.backups.restore(input.path)),
};
