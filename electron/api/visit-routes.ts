import { agentOf } from '../identity/agent';
import { api } from './base';

export const visits = {
  all: api.visits.all.handler(({ context }) => context.services.visits.all()),
  get: api.visits.get.handler(({ context: { services }, input }) => {
    const log = services.visits.get(input.id);
    const live = services.visits.live(input.id);
    return { log, fault: services.visits.faultOf(log), live: live && { ...live, pages: live.pages.length } };
  }),
  pages: api.visits.pages.handler(
    ({ context, input }) => context.services.visits.live(input.id)?.pages ?? [],
  ),
  start: api.visits.start.handler(async ({ context: { services }, input }) => {
    const { id, done } = await services.visits.start(
      { ...input, attended: true },
      services.networkSettings(),
    );
    done.catch((error: unknown) => console.error(error));
    return { id };
  }),
  answer: api.visits.answer.handler(({ context, input }) =>
    context.services.visits.answer(input.id, input.questionId, input.approved),
  ),
  stop: api.visits.stop.handler(({ context, input }) => context.services.visits.stop(input.id)),
  publishers: api.visits.publishers.handler(({ context }) => context.services.browserAgent.publishers()),
  agreeRate: api.visits.agreeRate.handler(({ context, input }) =>
    context.services.browserAgent.agreeRate(input.host, input.perSecond),
  ),
  agent: api.visits.agent.handler(({ context: { services } }) => {
    const settings = services.browserAgent.settings();
    return { ...settings, suffix: agentOf(services.identities.require(), settings).suffix };
  }),
  configure: api.visits.configure.handler(({ context, input }) =>
    context.services.browserAgent.configure(input),
  ),
};
