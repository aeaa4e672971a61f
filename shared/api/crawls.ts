import { eventIterator, type } from '@orpc/contract';
import { z } from 'zod';
import { FACETS, type FoundCards, type StoredCard } from '../cards/cards';
import { RANGES } from '../census/ranges';
import { CRAWL_FILE_LIMITS, type CrawlImport } from '../crawls/crawl-files';
import type { CrawlSummary } from '../crawls/crawls';
import { MAX_LIST_BYTES, MAX_SEED, type PreparedList } from '../crawls/lists';
import type { ProbeResult, SavedProbe } from '../probes/trace';
import { byId, id, line, procedure } from './base';
import type { Forecast } from '../reports/study';

const listSource = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('tranco'), id: line }),
  z.object({ kind: z.literal('upload'), uploadId: z.uuid(), name: line }),
  z.object({ kind: z.literal('crawl'), id }),
  z.object({ kind: z.literal('demo') }),
]);
export type ListSource = z.infer<typeof listSource>;

const selection = z.object({
  top: id.optional(),
  sample: id.optional(),
  seed: z.int().min(0).max(MAX_SEED).optional(),
  breakdown: z.array(line).optional(),
});

export const lists = {
  upload: procedure.input(z.file().max(MAX_LIST_BYTES)).output(type<string>()),
  preview: procedure
    .input(z.object({ source: listSource, selection }))
    .output(type<PreparedList & { previewId: string; forecast: Forecast }>()),
};

export const crawls = {
  all: procedure.output(type<CrawlSummary[]>()),
  get: procedure.input(byId).output(type<CrawlSummary>()),
  /** It crawls exactly the list that was previewed. */
  start: procedure
    .input(z.object({ previewId: z.uuid(), vantage: line.optional() }))
    .output(type<{ id: number }>()),
  pause: procedure.input(byId),
  resume: procedure.input(byId.extend({ notResumedElsewhere: z.boolean().optional() })),
  /** Continues a crawl that is waiting, in a new run. */
  override: procedure.input(byId.extend({ override: z.enum(['skip-check', 'confirm-failures']) })),
  finish: procedure.input(byId),
  delete: procedure.input(byId),
  export: procedure.input(byId).output(type<File>()),
  import: procedure.input(z.file().max(CRAWL_FILE_LIMITS.bytes)).output(type<CrawlImport>()),
};

const cardQuery = z.object({
  crawlId: id,
  search: line.optional(),
  filters: z.partialRecord(z.enum(FACETS.map(({ name }) => name)), z.array(z.string()).max(100)).optional(),
  allOf: z.array(line).max(FACETS.length).optional(),
});

export const cards = {
  search: procedure.input(cardQuery).output(type<FoundCards>()),
  /** How many of a crawl's cards are still stored. Its totals also count those that were removed. */
  count: procedure
    .input(z.object({ crawlId: id, shape: line, range: z.enum(RANGES).optional() }))
    .output(type<number>()),
  get: procedure.input(byId).output(type<{ card: StoredCard; body: string }>()),
  export: procedure
    .input(cardQuery.extend({ format: z.enum(['csv', 'json']), ids: z.array(id).optional() }))
    .output(type<string>()),
};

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
