import { type } from '@orpc/contract';
import { z } from 'zod';
import type { Lookup, Receipt, RemovalPreview, SignatureAnswer } from '../desk';
import { id, line, longText, procedure } from './base';

export const desk = {
  lookUp: procedure.input(line).output(type<Lookup>()),
  previewRemoval: procedure.input(line).output(type<RemovalPreview>()),
  remove: procedure
    .input(z.object({ name: line, optOut: z.boolean(), caseId: id.optional() }))
    .output(type<Receipt>()),
  checkSignature: procedure
    .input(z.object({ headers: longText, host: line, time: line, caseId: id.optional() }))
    .output(type<SignatureAnswer>()),
};
