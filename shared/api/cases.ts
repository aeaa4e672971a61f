import { type } from '@orpc/contract';
import { z } from 'zod';
import {
  CASE_KINDS,
  CASE_STATES,
  MAX_CASE_DOMAINS,
  MAX_EMAIL_BYTES,
  type CaseFile,
  type CaseProposal,
  type CaseSummary,
  type EmailReading,
} from '../desk/cases';
import { byId, line, longText, procedure } from './base';

const domains = z.array(line).max(MAX_CASE_DOMAINS);

export const cases = {
  all: procedure.output(type<CaseSummary[]>()),
  get: procedure.input(byId).output(type<CaseFile>()),
  propose: procedure.input(z.file().max(MAX_EMAIL_BYTES)).output(type<CaseProposal>()),
  read: procedure
    .input(z.object({ subject: line, message: longText, sender: line.nullable() }))
    .output(type<EmailReading>()),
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
      sender: line.nullable().optional(),
      receivedOn: line.optional(),
      withoutOptOut: z.boolean().optional(),
      withoutRemoval: z.boolean().optional(),
    }),
  ),
  addNote: procedure.input(byId.extend({ text: longText })),
  optOut: procedure.input(byId),
  saveReply: procedure.input(
    byId.extend({ reply: z.object({ of: z.string(), body: z.string().max(MAX_EMAIL_BYTES) }).nullable() }),
  ),
  probe: procedure.input(byId.extend({ domain: line })),
  /** For the desktop app, whose pages may open only https links. True if the body went to the clipboard. */
  openReply: procedure.input(byId.extend({ body: longText })).output(type<boolean>()),
};
