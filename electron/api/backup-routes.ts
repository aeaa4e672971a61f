import { api } from './base';

export const backups = {
  all: api.backups.all.handler(({ context }) => context.services.backups.all()),
  create: api.backups.create.handler(({ context }) => context.services.backups.create()),
  restore: api.backups.restore.handler(({ context, input }) => context.services.backups.restore(input.path)),
};
