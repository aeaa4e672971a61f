import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import type { ProbeResult } from '../../shared/probes/trace';
import { api, asApiError } from './base';
import { eventsOf } from './streams';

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
