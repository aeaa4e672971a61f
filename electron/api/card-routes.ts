import { Problem } from '../../shared/errors';
import { queryCards } from '../store/card-queries';
import { api } from './base';

export const cards = {
  search: api.cards.search.handler(({ context, input }) =>
    queryCards(context.services.folder.database, 'search', input),
  ),
  get: api.cards.get.handler(({ context: { services }, input }) => {
    const card = services.cards.get(input.id);
    if (!card) throw new Problem('not-found', 'That card is no longer stored.');
    return { card, body: services.cards.body(input.id) };
  }),
  export: api.cards.export.handler(({ context, input }) =>
    queryCards(context.services.folder.database, input.format, input),
  ),
};
