import { type } from '@orpc/contract';
import { z } from 'zod';
import {
  CASE_KINDS,
  CASE_STATES,
  MAX_EMAIL_BYTES,
  type CaseDraft,
  type CaseFile,
  type CaseSummary,
} from '../cases';
import { byId, line, longText, procedure } from './base';

const domains = z.array(line).max(200);

export const cases = {
  all: procedure.output(type<CaseSummary[]>()),
  get: procedure.input(byId).output(type<CaseFile>()),
  propose: procedure.input(z.file().max(MAX_EMAIL_BYTES)).output(type<CaseDraft & { strangers: string[] }>()),
  open: procedure
    .input(
      z.object({
        kind: z.enum(CASE_KINDS),
        domains,
        sender: line.nullable(),
        subject: line,
        message: longText,
        receivedOn: line,
      }),
    )
    .output(type<{ id: number }>()),
  change: procedure.input(
    byId.extend({
      kind: z.enum(CASE_KINDS).optional(),
      state: z.enum(CASE_STATES).optional(),
      domains: domains.optional(),
    }),
  ),
  addNote: procedure.input(byId.extend({ text: longText })),
  optOut: procedure.input(byId),
  /** For the desktop app, whose pages may open only https links. */
  openReply: procedure.input(byId.extend({ body: longText })),
};
