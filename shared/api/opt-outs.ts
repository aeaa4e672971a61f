import { type } from '@orpc/contract';
import { z } from 'zod';
import {
  MAX_OPT_OUTS,
  MAX_OPT_OUT_FILE_BYTES,
  type OptOutRequest,
  type OptOut,
  type OptOutChange,
  type OptOutEvent,
} from '../desk/opt-outs';
import { line, procedure } from './base';

const requests = z
  .array(
    z.object({
      entry: line,
      reason: line.optional(),
      requestedOn: line.optional(),
      wholeSuffix: z.boolean().optional(),
      line: z.int().optional(),
      fault: line.optional(),
    }),
  )
  .max(2 * MAX_OPT_OUTS);

const entry = z.object({ name: line, scope: z.enum(['subtree', 'hosts']), reason: line, requestedOn: line });

export const optOuts = {
  search: procedure.input(line).output(type<OptOut[]>()),
  history: procedure.output(type<OptOutEvent[]>()),
  readFile: procedure.input(z.file().max(MAX_OPT_OUT_FILE_BYTES)).output(type<OptOutRequest[]>()),
  export: procedure.input(z.enum(['csv', 'text'])).output(type<string>()),
  preview: procedure.input(requests).output(type<OptOutChange[]>()),
  add: procedure.input(requests).output(type<OptOutChange[]>()),
  delete: procedure.input(z.array(line).max(MAX_OPT_OUTS)).output(type<OptOut[]>()),
  /** Sets entries to exactly these values, for an edit or an undo. */
  put: procedure.input(z.array(entry).max(MAX_OPT_OUTS)),
  takeBack: procedure.input(z.array(z.object({ name: line, before: entry.optional() })).max(MAX_OPT_OUTS)),
};
