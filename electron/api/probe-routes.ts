import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Problem } from '../../shared/errors';
import { requestsOf, type ProbeResult } from '../../shared/trace';
import { nameIn } from '../census/names';
import type { Probe } from '../census/prober';
import type { Shelf } from './shelf';
import { api } from './base';

const UPDATE_MS = 80;

async function* progressOf(
  { result, done }: Probe,
  runs: Shelf<ProbeResult>,
  signal?: AbortSignal,
): AsyncGenerator<{ runId: string; result: ProbeResult }> {
  const runId = randomUUID();
  let shown = '';
  while (!signal?.aborted) {
    const progress = requestsOf(result.trace)
      .map(({ spans }) => `${spans.length} ${spans.at(-1)?.end}`)
      .join();
    if (progress !== shown) yield { runId, result };
    shown = progress;
    const final = await Promise.race([done, sleep(UPDATE_MS)]);
    if (!final) continue;
    yield { runId: runs.put(final, runId), result: final };
    return;
  }
}

export const probes = {
  run: api.probes.run.handler(({ context: { services, probeRuns }, input, signal }) => {
    const [probe] = services.prober.start([input.domain.trim()], services.networkSettings()) as [Probe];
    return progressOf(probe, probeRuns, signal);
  }),
  save: api.probes.save.handler(({ context, input }) => {
    const result = context.probeRuns.get(input.runId);
    return { id: context.services.savedProbes.save(nameIn(result.domain), result) };
  }),
  saved: api.probes.saved.handler(({ context }) => context.services.savedProbes.all()),
  open: api.probes.open.handler(({ context, input }) => {
    const result = context.services.savedProbes.get(input.id);
    if (!result) throw new Problem('not-found', 'That probe is no longer stored.');
    return result;
  }),
  delete: api.probes.delete.handler(({ context, input }) => context.services.savedProbes.delete(input.id)),
};
