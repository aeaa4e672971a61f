import { type } from '@orpc/contract';
import { z } from 'zod';
import type { Comparison } from '../reports/comparison';
import type { EditionSummary, SqlAnswer, TableSchema } from '../reports/reports';
import {
  MAX_CARD_FILE_BYTES,
  WRAPPINGS,
  type SignatureResult,
  type Validation,
  type Wrapping,
} from '../cards/validation';
import { line, byId, id, longText, procedure } from './base';
import { MAX_LIST_BYTES } from '../crawls/lists';
import type { Reconciled, Trend } from '../reports/study';

const sql = z.object({ sql: longText, editionId: id.optional() });
const citation = z
  .object({ title: longText, authors: z.array(longText).max(100), licence: longText, url: longText })
  .partial();
const cardText = z.string().max(MAX_CARD_FILE_BYTES);
const cardSource = z.object({
  text: cardText,
  wrappings: z.array(z.enum(Object.keys(WRAPPINGS) as Wrapping[])),
});

export const reports = {
  editions: procedure.output(type<EditionSummary[]>()),
  /** Its stored index.html. */
  page: procedure.input(byId).output(type<string>()),
  createEdition: procedure
    .input(
      z.object({
        crawlId: id,
        anew: z.boolean(),
        since: id.optional(),
        citation: citation.optional(),
        vantage: line.optional(),
      }),
    )
    .output(type<{ id: number }>()),
  deleteEdition: procedure.input(byId),
  download: procedure.input(byId).output(type<File>()),
  compare: procedure.input(z.object({ a: id, b: id })).output(type<Comparison>()),
  trend: procedure.input(z.array(id)).output(type<Trend>()),
  reconcile: procedure
    .input(byId.extend({ file: z.file().max(MAX_LIST_BYTES), probes: z.boolean() }))
    .output(type<Reconciled[]>()),
  /** Of the edition with this ID, or else of the database. */
  schema: procedure.input(id.optional()).output(type<TableSchema[]>()),
  /** Aborting the call kills the query. */
  query: procedure.input(sql).output(type<SqlAnswer>()),
  /** Of a result that is on the screen. */
  asCsv: procedure
    .input(
      z.object({
        columns: z.array(z.string()),
        rows: z.array(z.array(z.union([z.string(), z.number(), z.null()]))),
      }),
    )
    .output(type<string>()),
  queryAsCsv: procedure.input(sql).output(type<string>()),
};

export const validator = {
  validate: procedure.input(cardSource).output(type<Validation>()),
  verify: procedure
    .input(z.object({ card: cardText, key: cardText.nullable() }))
    .output(type<SignatureResult[]>()),
};
