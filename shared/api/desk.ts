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
import type { Lookup, Receipt, RemovalPreview, SignatureAnswer } from '../desk/desk';
import {
  MAX_OPT_OUTS,
  MAX_OPT_OUT_FILE_BYTES,
  type OptOut,
  type OptOutChange,
  type OptOutEvent,
} from '../desk/opt-outs';
import { MAX_SYNC_FILE_BYTES, type SyncImport, type TeamView } from '../desk/team';
import { byId, id, line, longText, procedure } from './base';

/** With a case, what is done goes into its history. */
const inCase = z.object({ caseId: id.optional() });

export const desk = {
  lookUp: procedure.input(line).output(type<Lookup>()),
  previewRemoval: procedure.input(line).output(type<RemovalPreview>()),
  remove: procedure.input(inCase.extend({ name: line, optOut: z.boolean() })).output(type<Receipt>()),
  checkSignature: procedure
    .input(inCase.extend({ headers: longText, host: line, time: line, address: line.optional() }))
    .output(type<SignatureAnswer>()),
  exportSite: procedure.input(inCase.extend({ name: line })).output(type<string>()),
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

const caseFacts = z.object({
  kind: z.enum(CASE_KINDS),
  domains: z.array(line).max(MAX_CASE_DOMAINS),
  sender: line.nullable(),
  receivedOn: line,
});
const emailText = caseFacts.pick({ sender: true }).extend({ subject: line, message: longText });
const caseChange = caseFacts.partial().extend({
  state: z.enum(CASE_STATES).optional(),
  /** Closes an opt-out case although its sites are not opted out. */
  withoutOptOut: z.boolean().optional(),
  /** Closes a removal case although its sites were not removed. */
  withoutRemoval: z.boolean().optional(),
});
export type CaseChange = z.infer<typeof caseChange>;

export const cases = {
  all: procedure.output(type<CaseSummary[]>()),
  get: procedure.input(byId).output(type<CaseFile>()),
  propose: procedure.input(z.file().max(MAX_EMAIL_BYTES)).output(type<CaseProposal>()),
  read: procedure.input(emailText).output(type<EmailReading>()),
  open: procedure.input(caseFacts.extend(emailText.shape)).output(type<{ id: number }>()),
  change: procedure.input(caseChange.extend({ id })),
  addNote: procedure.input(byId.extend({ text: longText })),
  optOut: procedure.input(byId),
  saveReply: procedure.input(
    byId.extend({ reply: z.object({ of: z.string(), body: z.string().max(MAX_EMAIL_BYTES) }).nullable() }),
  ),
  probe: procedure.input(byId.extend({ domain: line })),
  /** For the desktop app, whose pages may open only https links. True if the body went to the clipboard. */
  openReply: procedure.input(byId.extend({ body: longText })).output(type<boolean>()),
};

const request = z.object({
  /** As typed: a name, a URL, an email address, or an IP address or range. */
  entry: line,
  reason: line.optional(),
  requestedOn: line.optional(),
  wholeSuffix: z.boolean().optional(),
  /** Its line in a file, and why that could not be read, if it could not. */
  line: z.int().optional(),
  fault: line.optional(),
});
export type OptOutRequest = z.infer<typeof request>;

const requests = z.array(request).max(2 * MAX_OPT_OUTS);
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
