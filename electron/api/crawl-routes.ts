import type { ListSource } from '../../shared/api/crawls';
import { Problem } from '../../shared/errors';
import type { ListSelection, PreparedList } from '../../shared/lists';
import { api } from './base';
import { bytesOf } from './files';
import type { Workspace } from './host';

function readList(
  { services, demo }: Workspace,
  source: ListSource,
  selection: ListSelection,
): Promise<PreparedList> {
  if (source.kind === 'upload') return services.lists.fromUpload(source.uploadId, source.name, selection);
  if (source.kind === 'crawl') return services.lists.fromCrawl(services.crawls.get(source.id), selection);
  if (source.kind === 'tranco')
    return services.lists.fromTranco(source.id.trim(), selection, services.networkSettings());
  if (!demo) throw new Problem('bad-input', 'The demo list can be crawled only in the demo.');
  return demo.list(selection);
}

export const lists = {
  upload: api.lists.upload.handler(async ({ context, input }) =>
    context.services.lists.upload(await bytesOf(input)),
  ),
  preview: api.lists.preview.handler(async ({ context, input }) => {
    const list = await readList(context, input.source, input.selection);
    return { ...list, previewId: context.previews.put(list) };
  }),
};

export const crawls = {
  all: api.crawls.all.handler(({ context }) => context.services.crawls.all()),
  get: api.crawls.get.handler(({ context, input }) => context.services.crawls.get(input.id)),
  start: api.crawls.start.handler(async ({ context: { services, monitor, previews, demo }, input }) => {
    if (!services.crawls.running) demo?.moveOn();
    const running = await services.crawls.start(previews.get(input.previewId), services.networkSettings());
    monitor.follow(running);
    return { id: running.id };
  }),
  pause: api.crawls.pause.handler(({ context, input }) => {
    context.services.crawls.pause(input.id);
    context.monitor.look();
  }),
  // The console has no flags, so what Settings says now is what the user expects.
  resume: api.crawls.resume.handler(async ({ context: { services, monitor }, input }) => {
    monitor.follow(
      await services.crawls.resume(input.id, { ...services.settings.get('network'), ...services.pinned }),
    );
  }),
  delete: api.crawls.delete.handler(({ context, input }) => {
    context.services.crawls.delete(input.id);
    context.monitor.look();
  }),
};
