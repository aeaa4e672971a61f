import { api } from './base';

export const visits = {
  all: api.visits.all.handler(({ context }) => context.app.visits.all()),
  get: api.visits.get.handler(({ context: { app }, input }) => {
    const log = app.visits.get(input.id);
    const live = app.visits.live(input.id);
    return {
      log,
      fault: log.state === 'running' ? null : app.visits.faultOf(log),
      live: live && { ...live, pages: live.pages.length },
      question: app.visits.questions.all().find(({ visitId }) => visitId === input.id)?.question ?? null,
    };
  }),
  export: api.visits.export.handler(({ context, input }) => context.app.visits.export(input.id)),
  pages: api.visits.pages.handler(({ context, input }) => context.app.visits.live(input.id)?.pages ?? []),
  start: api.visits.start.handler(async ({ context: { app }, input }) => {
    const { id, done } = await app.visits.start({ ...input, attended: true });
    done.catch((error: unknown) => console.error(error));
    return { id };
  }),
  answer: api.visits.answer.handler(({ context, input }) =>
    context.app.visits.questions.answer(input.questionId, input.approved),
  ),
  stop: api.visits.stop.handler(({ context, input }) => context.app.visits.stop(input.id)),
  publishers: api.visits.publishers.handler(({ context }) => context.app.visits.agent.publishers()),
  agreeRate: api.visits.agreeRate.handler(({ context, input }) =>
    context.app.visits.agent.agreeRate(input.host, input.perSecond),
  ),
  agent: api.visits.agent.handler(({ context: { app } }) => ({
    ...app.visits.agent.settings(),
    suffix: app.visits.publicFace().suffix,
    conformance: app.visits.conformance(),
  })),
  recordGrant: api.visits.recordGrant.handler(({ context, input }) => context.app.visits.recordGrant(input)),
  configure: api.visits.configure.handler(({ context, input }) => context.app.visits.agent.configure(input)),
};
