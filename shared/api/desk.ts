import { type } from '@orpc/contract';
import { z } from 'zod';
import type { Finding } from '../checkup';
import {
  CASE_KINDS,
  CASE_STATES,
  KEY_PURPOSES,
  MAX_EMAIL_BYTES,
  type BackupInfo,
  type CaseDraft,
  type CaseFile,
  type CaseSummary,
  type KeyInfo,
  type Lookup,
  type Receipt,
  type RemovalPreview,
  type RestoreReport,
  type SignatureAnswer,
} from '../desk';
import { byId, id, line, procedure } from './base';

const text = z.string().max(100_000);
const domains = z.array(line).max(200);

export const desk = {
  lookUp: procedure.input(line).output(type<Lookup>()),
  previewRemoval: procedure.input(line).output(type<RemovalPreview>()),
  remove: procedure
    .input(z.object({ name: line, optOut: z.boolean(), caseId: id.optional() }))
    .output(type<Receipt>()),
  checkSignature: procedure
    .input(z.object({ headers: text, host: line, time: line, caseId: id.optional() }))
    .output(type<SignatureAnswer>()),
};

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
        message: text,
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
  addNote: procedure.input(byId.extend({ text })),
  optOut: procedure.input(byId),
  /** For the desktop app, whose pages may open only https links. */
  openReply: procedure.input(byId.extend({ body: text })),
};

export const keys = {
  all: procedure.output(type<KeyInfo[]>()),
  rotate: procedure.input(z.enum(KEY_PURPOSES)),
  siteKit: procedure.output(type<{ zip: File; lapsesAt: string }>()),
  checkSite: procedure.output(type<Finding[]>()),
};

export const backups = {
  all: procedure.output(type<BackupInfo[]>()),
  create: procedure.output(type<BackupInfo>()),
  restore: procedure.input(z.object({ path: line })).output(type<RestoreReport>()),
};
