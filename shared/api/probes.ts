import { eventIterator, type } from '@orpc/contract';
import { z } from 'zod';
import type { ProbeResult, SavedProbe } from '../probes/trace';
import { byId, line, procedure } from './base';

export const probes = {
  /** The trace so far, whenever it has grown. The last event is `done`. */
  run: procedure
    .input(z.object({ domain: line.min(1) }))
    .output(eventIterator(type<{ runId: string; result: ProbeResult }>())),
  save: procedure.input(z.object({ runId: z.uuid() })).output(type<{ id: number }>()),
  saved: procedure.output(type<SavedProbe[]>()),
  open: procedure.input(byId).output(type<ProbeResult>()),
  delete: procedure.input(byId).output(type<{ undoId: string }>()),
  undoDelete: procedure.input(z.object({ undoId: z.uuid() })),
};
