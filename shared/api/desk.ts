import { type } from '@orpc/contract';
import { z } from 'zod';
import type { Lookup, Receipt, RemovalPreview, SignatureAnswer } from '../desk/desk';
import { MAX_SYNC_FILE_BYTES, type SyncImport, type TeamView } from '../desk/team';
import { id, line, longText, procedure } from './base';

export const desk = {
  lookUp: procedure.input(line).output(type<Lookup>()),
  previewRemoval: procedure.input(line).output(type<RemovalPreview>()),
  remove: procedure
    .input(z.object({ name: line, optOut: z.boolean(), caseId: id.optional() }))
    .output(type<Receipt>()),
  checkSignature: procedure
    .input(
      z.object({
        headers: longText,
        host: line,
        time: line,
        address: line.optional(),
        caseId: id.optional(),
      }),
    )
    .output(type<SignatureAnswer>()),
  exportSite: procedure.input(z.object({ name: line, caseId: id.optional() })).output(type<string>()),
  /** It takes the machine's ID. */
  retire: procedure.input(line),
  declareOnlyMachine: procedure.input(z.boolean()),
  team: procedure.output(type<TeamView>()),
  /** It takes this machine's name. */
  export: procedure.input(line).output(type<string>()),
  import: procedure
    .input(
      z.object({
        file: z.file().max(MAX_SYNC_FILE_BYTES),
        isPreview: z.boolean(),
        isConfirmed: z.boolean().optional(),
      }),
    )
    .output(type<SyncImport>()),
};
