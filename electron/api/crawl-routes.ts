import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import type { ProbeResult } from '../../shared/probes/trace';
import { api, asApiError, bytesOf, eventsOf } from './base';

export const lists = {
  upload: api.lists.upload.handler(async ({ context, input }) =>
    context.app.lists.upload(await bytesOf(input)),
  ),
  preview: api.lists.preview.handler(async ({ context: { app, previews }, input }) => {
    const list = await app.lists.read(input.source, input.selection);
    const { provenance, reading } = list;
    return { provenance, reading, forecast: app.studies.forecast(list), previewId: previews.put(list) };
  }),
};

export const crawls = {
  all: api.crawls.all.handler(({ context }) => context.app.crawls.all()),
  get: api.crawls.get.handler(({ context, input }) => context.app.crawls.get(input.id)),
  start: api.crawls.start.handler(async ({ context: { app, previews }, input }) => ({
    id: (await app.crawls.start(previews.get(input.previewId), { vantage: input.vantage })).id,
  })),
  pause: api.crawls.pause.handler(({ context, input }) => context.app.crawls.pause(input.id)),
  resume: api.crawls.resume.handler(
    async ({ context, input }) => void (await context.app.crawls.resume(input.id, input)),
  ),
  override: api.crawls.override.handler(({ context, input }) =>
    context.app.crawls.override(input.id, input.override),
  ),
  finish: api.crawls.finish.handler(
    async ({ context, input }) => void (await context.app.crawls.finish(input.id)),
  ),
  delete: api.crawls.delete.handler(({ context, input }) => context.app.crawls.delete(input.id)),
  export: api.crawls.export.handler(
    async ({ context, input: { id } }) =>
      new File([new Uint8Array((await context.app.crawlFiles.export(id)).bytes)], `crawl-${id}`),
  ),
  import: api.crawls.import.handler(async ({ context, input }) =>
    context.app.crawlFiles.import(await bytesOf(input)),
  ),
};

export const cards = {
  search: api.cards.search.handler(({ context, input, signal }) => context.app.cards.search(input, signal)),
  count: api.cards.count.handler(({ context, input }) =>
    context.app.cards.count(input.crawlId, input.shape, input.range),
  ),
  get: api.cards.get.handler(({ context, input }) => context.app.cards.get(input.id)),
  export: api.cards.export.handler(({ context, input, signal }) =>
    context.app.cards.export(input, input.format, signal),
  ),
};

export const probes = {
  run: api.probes.run.handler(async function* ({ context: { app, probeRuns }, input, signal }) {
    const runId = randomUUID();
    const updates = new EventEmitter();
    const done = app.probes.run(input.domain.trim(), (result) => updates.emit('result', result));
    void Promise.allSettled([done]).then(() => updates.emit('closed'));
    for await (const result of eventsOf<ProbeResult>(updates, 'result', signal)) yield { runId, result };
    const result = await done.catch((error: unknown) => Promise.reject(asApiError(error)));
    yield { runId: probeRuns.put(result, runId), result };
  }),
  save: api.probes.save.handler(({ context: { app, probeRuns }, input }) => ({
    id: app.probes.save(probeRuns.get(input.runId)),
  })),
  saved: api.probes.saved.handler(({ context }) => context.app.probes.saved()),
  open: api.probes.open.handler(({ context, input }) => context.app.probes.open(input.id)),
  delete: api.probes.delete.handler(({ context: { app, undos }, input }) => ({
    undoId: undos.put(app.probes.delete(input.id)),
  })),
  undoDelete: api.probes.undoDelete.handler(({ context, input }) => context.undos.get(input.undoId)()),
};
