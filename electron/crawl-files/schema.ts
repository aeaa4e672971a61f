// A crawl file is a zip of the entries below. It comes from someone else, so only what these schemas allow is read.
import { z } from 'zod';
import { objectIn } from '../../shared/basics/json';
import { ENDPOINT_CLASSES, STAGE_LABELS } from '../../shared/cards/analysis';
import { knownVersion } from '../../shared/cards/vocabulary';
import { CDN_NAMES } from '../../shared/census/cdns';
import { MAX_CARD_BYTES, LEGACY_CARD_PATH, CARD_PATH } from '../../shared/census/method';
import { isPossibleDetail, OUTCOMES } from '../../shared/census/outcomes';
import { RANGES } from '../../shared/census/ranges';
import { UNSEEN_CAUSE_TEXT, KEY_DIRECTORY_TEXT, NO_CHECK_TEXT } from '../../shared/crawls/conditions';
import { MAX_VANTAGE_LENGTH } from '../../shared/crawls/crawls';
import { INTERRUPTION_TEXT } from '../../shared/crawls/holds';
import { MAX_LIST_ROWS } from '../../shared/crawls/lists';
import { SIGNATURE_FORMS } from '../../shared/settings/settings';
import { isPublicName } from '../base/names';
import { CRAWL_FILE_TABLES } from '../store/table-policies';

export const FORMAT = 2;
export const SUMMARY_ENTRY = 'crawl.json';
export const CARDS_ENTRY = 'cards.jsonl';
export const listEntry = (sha256: string): string => `lists/${sha256}.csv`;

const count = z.int().min(0).max(MAX_LIST_ROWS);
const large = z.int().min(0);
const time = z.iso.datetime({ precision: 3 });
/** The limits on the entries bound it, so that whatever a crawl has stored fits. */
const text = z.string();
const label = z.string().regex(/^[^\p{Cc}]{1,100}$/u);
const uid = z.hex().length(32);
const digest = z.string().regex(/^[0-9a-f]{64}$/);
const range = z.enum(RANGES);
const keyOf = <Table extends object>(table: Table): z.ZodType<keyof Table> =>
  z.enum(Object.keys(table)) as z.ZodType as z.ZodType<keyof Table>;

/** Stops at the first bad item. `z.array` describes every one, in hundreds of times the memory of the item itself. */
function many<Item>(item: z.ZodType<Item>, most = Infinity): z.ZodType<Item[]> {
  return z
    .custom<unknown[]>((items) => Array.isArray(items) && items.length <= most)
    .transform((items, context) => {
      const parsed: Item[] = [];
      for (const each of items) {
        const { data, error } = item.safeParse(each);
        if (error) {
          context.addIssue({ code: 'custom', path: [parsed.length, ...(error.issues[0]?.path ?? [])] });
          break;
        }
        parsed.push(data);
      }
      return parsed;
    });
}

const few = <Item>(item: z.ZodType<Item>): z.ZodType<Item[]> => many(item, 1_000);
const MOST_COLUMNS = 100;
/** A table's row. A column that is not named must hold counts, so only one with text needs a rule here. */
const row = <Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.infer<z.ZodObject<Shape>>> =>
  z
    .custom((fields) => Object.keys(objectIn(fields)).length <= MOST_COLUMNS)
    .pipe(z.object(shape).catchall(large));
const classified = {
  outcome: z.enum(OUTCOMES),
  detail: text.nullable().transform((detail) => detail || null),
  count,
};

const list = z.object({
  name: text,
  tranco: z
    .object({
      id: z.string().regex(/^\w{1,40}$/),
      createdOn: text.nullable(),
      windowStart: text.nullable(),
      windowEnd: text.nullable(),
      sources: few(text),
      combination: text.nullable(),
      payLevelDomains: z.boolean(),
    })
    .nullable(),
  sha256: digest,
  populationSha256: digest,
  selectedSha256: digest,
  top: large.nullable(),
  sample: z.object({ perRange: large, seed: large }).nullable(),
  isShuffled: z.boolean().optional(),
  isRanked: z.boolean().optional(),
});

const httpsUrl = z.url({ protocol: /^https$/ });
const identity = z.object({
  token: z.string().regex(/^[A-Za-z_-]{1,64}$/),
  version: z.string().regex(/^[\w.+-]{1,32}$/),
  policyUrl: httpsUrl,
  signatureAgent: httpsUrl,
  signatureForm: z.enum(SIGNATURE_FORMS),
  contact: text.nullable(),
});

const conditions = z.object({
  trust: z.object({
    usesSystemStore: z.boolean(),
    extra: few(
      z.object({ source: z.enum(['--ca', 'NODE_EXTRA_CA_CERTS']), certificates: count, sha256: digest }),
    ),
  }),
  control: z.object({ absence: keyOf(NO_CHECK_TEXT).nullable(), made: large, lost: large }),
  resolver: z.object({ rewrites: z.boolean(), filters: z.boolean() }),
  load: z
    .object({ requests: large, connections: large, bytes: large, peakAddressRate: large, dnsChecks: large })
    .optional(),
  providerSeconds: large.optional(),
  keyDirectory: keyOf(KEY_DIRECTORY_TEXT).optional(),
  failuresConfirmed: z.literal(true).optional(),
});

const run = z.object({
  startedAt: time,
  endedAt: time,
  network: z.object({
    dnsServer: text.nullable(),
    caFile: text.nullable(),
    httpsPort: count,
    allowNets: few(text),
    originIntervalMs: large,
  }),
  canvassVersion: text,
  runtime: text,
  conditions: conditions.nullable(),
});

export const SUMMARY = z.object({
  ...Object.fromEntries(CRAWL_FILE_TABLES.map(([, member]) => [member, many(row({})).default([])])),
  uid,
  list,
  identity,
  vantage: z.string().max(MAX_VANTAGE_LENGTH).nullable(),
  startedAt: time,
  finishedAt: time,
  runs: many(run, 10_000).refine((runs) => runs.length > 0),
  baseline: uid.nullable(),
  countsInconclusive: z.boolean(),
  redirectedOffSite: count.nullable().default(null),
  /** Whether `uncheckedPositions` also has the places of opted-out and removed sites. */
  listsAllUnchecked: z.boolean().default(false),
  breakdown: many(row({ heading: label, number: count, label, checked: count, cards: count })).default([]),
  interruptions: many(row({ kind: keyOf(INTERRUPTION_TEXT), startedAt: time, endedAt: time.nullable() })),
  ranges: many(row({ range, population: count, listed: count, claimed: count, unprocessed: count })),
  totals: many(row({ range, ...classified }).refine(isPossibleDetail)),
  unseen: many(row({ range, cause: keyOf(UNSEEN_CAUSE_TEXT), count })),
  inconclusive: many(row({ range, count })),
  cdns: many(
    row({
      name: z.union([keyOf(CDN_NAMES), z.literal('')]),
      domains: count,
      cards: count,
      challenged: count,
      couldNotSee: count,
    }),
  ),
  uncheckedPositions: many(row({ position: count })),
  fates: many(row({ ...classified, inconclusive: count }).refine(isPossibleDetail)),
});

/** Gives a summary of the first format the present layout. */
export const FORMAT_1 = z
  .looseObject({
    list: z.looseObject({ seedsSha256: digest }),
    ranges: many(z.looseObject({ listed: count })),
    halfSeen: many(z.tuple([range, count])).nullable(),
    cdns: z.array(z.unknown()).nullable(),
    uncheckedPositions: many(count).nullable(),
    fates: z.object({ baseline: uid.nullable(), rows: z.unknown() }),
  })
  .transform(({ list, ranges, halfSeen, cdns, uncheckedPositions, fates, ...rest }) => ({
    ...rest,
    list: { ...list, selectedSha256: list.seedsSha256 },
    ranges: ranges.map((each) => ({ ...each, claimed: each.listed })),
    countsInconclusive: halfSeen !== null,
    inconclusive: (halfSeen ?? []).map(([range, count]) => ({ range, count })),
    cdns: cdns ?? [],
    uncheckedPositions: (uncheckedPositions ?? []).map((position) => ({ position })),
    baseline: fates.baseline,
    fates: fates.rows,
  }));

const header = text.nullable();
const served = {
  path: z.enum([CARD_PATH, LEGACY_CARD_PATH]),
  status: z.int().min(200).max(299),
  contentType: header,
  cacheControl: header,
  etag: header,
};

/** All its other facts are read again from its text. */
const heldCard = z.object({
  ...served,
  domain: z.string().refine(isPublicName),
  rank: z.int().min(1),
  fetchedAt: time,
  finalUrl: text,
  body: z.string().max(MAX_CARD_BYTES),
  /** Set if its group has lost a card. */
  keptGroup: large.optional(),
});

const removedCard = z.object({
  ...served,
  domain: z.null(),
  range,
  shape: z.enum(['card-v1', 'card-v0.3']),
  skills: count,
  capabilities: z.record(text, z.boolean()),
  signed: z.boolean(),
  securitySchemes: few(text),
  bindings: few(text),
  standing: z
    .object({
      stage: keyOf(STAGE_LABELS),
      errors: few(z.string().regex(/^[a-z\d-]{1,40}$/)),
      endpointClass: keyOf(ENDPOINT_CLASSES),
      protocolVersions: few(text.transform(knownVersion)).optional(),
      group: large,
      leadsGroup: z.boolean(),
    })
    .nullable(),
});

export const CARD = z.union([heldCard, removedCard]);

export type FileSummary = z.infer<typeof SUMMARY>;
export type FileCard = z.infer<typeof CARD>;
