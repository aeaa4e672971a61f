import { api } from './base';

export const visits = {
  all: api.visits.all.handler(({ context }) => context.app.visits.all()),
  get: api.visits.get.handler(({ context: { app }, input }) => {
    const log = app.visits.get(input.id);
    const live = app.visits.live(input.id);
    return { log, fault: app.visits.faultOf(log), live: live && { ...live, pages: live.pages.length } };
  }),
  pages: api.visits.pages.handler(({ context, input }) => context.app.visits.live(input.id)?.pages ?? []),
  start: api.visits.start.handler(async ({ context: { app }, input }) => {
    const { id, done } = await app.visits.start({ ...input, attended: true });
    done.catch((error: unknown) => console.error(error));
    return { id };
  }),
  answer: api.visits.answer.handler(({ context, input }) =>
    context.app.visits.answer(input.id, input.questionId, input.approved),
  ),
  stop: api.visits.stop.handler(({ context, input }) => context.app.visits.stop(input.id)),
  publishers: api.visits.publishers.handler(({ context }) => context.app.visits.agent.publishers()),
  agreeRate: api.visits.agreeRate.handler(({ context, input }) =>
    context.app.visits.agent.agreeRate(input.host, input.perSecond),
  ),
  agent: api.visits.agent.handler(({ context: { app } }) => ({
    ...app.visits.agent.settings(),
    suffix: app.visits.publicFace().suffix,
  })),
  configure: api.visits.configure.handler(({ context, input }) => context.app.visits.agent.configure(input)),
};
