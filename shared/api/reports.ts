import { type } from '@orpc/contract';
import { z } from 'zod';
import type { Comparison, Edition, EditionSummary, SqlAnswer, TableSchema } from '../reports';
import { MAX_CARD_FILE_BYTES, type SignatureResult, type Validation } from '../validation';
import { byId, id, longText, procedure } from './base';

const sql = z.union([
  longText.transform((text) => ({ sql: text })),
  z.object({ sql: longText, editionId: id.optional() }),
]);
const cardText = z.string().max(MAX_CARD_FILE_BYTES);

export const reports = {
  editions: procedure.output(type<EditionSummary[]>()),
  edition: procedure.input(byId).output(type<Edition>()),
  publish: procedure.input(z.object({ crawlId: id, anew: z.boolean() })).output(type<{ id: number }>()),
  download: procedure.input(byId.extend({ part: z.enum(['page', 'all']) })).output(type<File>()),
  compare: procedure.input(z.object({ a: id, b: id })).output(type<Comparison>()),
  /** Of the edition with this ID, or else of the store. */
  schema: procedure.input(id.optional()).output(type<TableSchema[]>()),
  /** Aborting the call kills the query. */
  query: procedure.input(sql).output(type<SqlAnswer>()),
  queryAsCsv: procedure.input(sql).output(type<string>()),
};

export const validator = {
  validate: procedure.input(cardText).output(type<Validation>()),
  verify: procedure
    .input(z.object({ card: cardText, key: cardText.nullable() }))
    .output(type<SignatureResult[]>()),
};
