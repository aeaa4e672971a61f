import { mailtoOf } from '../../shared/cases';
import { strangersTo } from '../desk/senders';
import { api } from './base';
import { bytesOf } from './files';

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
