import { hash } from 'node:crypto';
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { FileEntry } from '@zip.js/zip.js';
import { z } from 'zod';
import { Problem } from '../../shared/basics/errors';
import { formatBytes, quote } from '../../shared/basics/format';
import { objectIn, parseJson } from '../../shared/basics/json';
import { readFacts, type CrawlCards, type NumberedCard } from '../../shared/cards/cards';
import { shapeOf } from '../../shared/cards/shape';
import { rangeOf } from '../../shared/census/ranges';
import { LIMITS_TEXT, CRAWL_FILE_LIMITS } from '../../shared/crawls/crawl-files';
import { cardCount } from '../../shared/crawls/crawls';
import { MAX_LIST_ROWS, MAX_LIST_BYTES } from '../../shared/crawls/lists';
import { isSameSite } from '../base/names';
import { bytesIn, chunksIn, entriesOf } from '../base/zip';
import { cardNameIn } from '../store/card-rows';
import { hostOfUrl } from '../store/visit-redaction';
import {
  CARD,
  CARDS_ENTRY,
  listEntry,
  SUMMARY,
  FORMAT,
  SUMMARY_ENTRY,
  type FileSummary,
  type FileCard,
  FORMAT_1,
} from './schema';

export interface CrawlFile {
  summary: FileSummary;
  /** Numbered from 1, in the file's order. */
  cards: CrawlCards;
  /** By their hashes. */
  lists: Map<string, Buffer>;
}

/** A card and its headers, with every character escaped. */
const LONGEST_CARD_LINE = 8 * 1024 ** 2;
/** A brace and a comma for each unchecked place in the longest list, and room for the other tables. */
const MOST_SUMMARY_MARKS = 2 * MAX_LIST_ROWS + 1_000_000;

function refuse(cause: string): never {
  throw new Problem('bad-input', `${cause} Nothing was imported.`);
}

export const damaged = (what: string): never => refuse(`This crawl file is damaged: ${what}.`);

function parsed<Schema extends z.ZodType>(schema: Schema, json: unknown, place: string): z.infer<Schema> {
  const { data, error } = schema.safeParse(json);
  const field = error?.issues[0]?.path.join('.');
  return error ? damaged(`${place} is not valid${field ? ` at ${quote(field)}` : ''}`) : data;
}

/** Reads a whole file, and checks each part's form. */
export async function readCrawlFile(bytes: Uint8Array): Promise<CrawlFile> {
  if (bytes.length > CRAWL_FILE_LIMITS.bytes) refuse(`This crawl file is too large. ${LIMITS_TEXT}`);
  const entries = await entriesOf(bytes).catch(() => null);
  if (!entries?.has(SUMMARY_ENTRY))
    refuse('This is not a crawl file, or it was cut short. Ask its author to export the crawl again.');
  const entryOf = (name: string, maxBytes: number): FileEntry => {
    const entry = entries.get(name) ?? damaged(`it has no ${name}`);
    if (entry.uncompressedSize > maxBytes)
      refuse(`In this crawl file, ${name} is over the limit of ${formatBytes(maxBytes)} unpacked.`);
    return entry;
  };
  const read = (name: string, maxBytes: number): Promise<Buffer> =>
    bytesIn(entryOf(name, maxBytes)).catch(() => damaged(`${name} cannot be unpacked`));

  const json = summaryJsonIn(await read(SUMMARY_ENTRY, CRAWL_FILE_LIMITS.summaryBytes));
  const { canvassCrawl: format } = objectIn(json);
  if (typeof format === 'number' && format > FORMAT)
    refuse('This crawl file was made by a newer release of Canvass. Upgrade to import it.');
  const summary = parsed(SUMMARY, format === 1 ? parsed(FORMAT_1, json, SUMMARY_ENTRY) : json, SUMMARY_ENTRY);
  if (cardCount(summary.totals) > CRAWL_FILE_LIMITS.cards)
    refuse(`This crawl file has too many cards. ${LIMITS_TEXT}`);

  const lists = new Map<string, Buffer>();
  for (const sha256 of new Set([summary.list.populationSha256, summary.list.selectedSha256])) {
    // A stored list also has a rank on each line.
    const list = await read(listEntry(sha256), MAX_LIST_BYTES + 8 * MAX_LIST_ROWS);
    lists.set(sha256, hash('sha256', list) === sha256 ? list : damaged('its list does not match its hash'));
  }
  return { summary, lists, cards: await cardsIn(entryOf(CARDS_ENTRY, CRAWL_FILE_LIMITS.cardBytes)) };
}

/** Each value takes memory, however short its text is, so they are counted before they are parsed. */
function summaryJsonIn(bytes: Buffer): unknown {
  let marks = 0;
  for (const mark of Buffer.from('{[,'))
    for (let at = bytes.indexOf(mark); at >= 0; at = bytes.indexOf(mark, at + 1))
      if (++marks > MOST_SUMMARY_MARKS) damaged(`${SUMMARY_ENTRY} has more values than any crawl has`);
  return parseJson(String(bytes));
}

export function* linesIn(bytes: Buffer): Generator<string> {
  for (let start = 0, end; start < bytes.length; start = end + 1) {
    if ((end = bytes.indexOf(10, start)) < 0) damaged('a part of it ends in the middle of a line');
    yield bytes.toString('utf8', start, end);
  }
}

/** The cards are read as they are unpacked, and their texts are kept packed, so that memory follows the file's own size. */
async function cardsIn(entry: FileEntry): Promise<CrawlCards> {
  const bodies = new Map<number, Buffer>();
  const cards: CrawlCards = {
    held: [],
    removed: [],
    keptGroups: new Map(),
    bodyOf: (id) => String(inflateRawSync(bodies.get(id) as Buffer)),
  };
  let id = 0;
  function add(line: string): void {
    if (++id > CRAWL_FILE_LIMITS.cards) refuse(`This crawl file has too many cards. ${LIMITS_TEXT}`);
    const card = parsed(CARD, parseJson(line), `card ${id}`);
    const group = card.domain === null ? card.standing?.group : card.keptGroup;
    if (group !== undefined) cards.keptGroups.set(id, group);
    if (card.domain === null) cards.removed.push({ ...card, id, finalUrl: '', provider: null });
    else {
      cards.held.push(heldCardOf(card, id));
      // Copied, since the result is a part of a much larger buffer.
      bodies.set(id, Buffer.from(deflateRawSync(card.body, { level: 1 })));
    }
  }
  let rest = Buffer.alloc(0);
  for await (const chunk of chunksIn(entry, () => damaged(`${CARDS_ENTRY} cannot be unpacked`))) {
    const bytes = Buffer.concat([rest, chunk]);
    const end = bytes.lastIndexOf(10) + 1;
    for (const line of linesIn(bytes.subarray(0, end))) add(line);
    if ((rest = bytes.subarray(end)).length > LONGEST_CARD_LINE) damaged(`card ${id + 1} is too large`);
  }
  if (rest.length > 0) damaged('a part of it ends in the middle of a line');
  cards.held.sort((a, b) => a.rank - b.rank);
  return cards;
}

function heldCardOf(card: FileCard & { domain: string }, id: number): NumberedCard {
  const { domain, rank, fetchedAt, finalUrl, body } = card;
  const json = objectIn(parseJson(body));
  const shape = shapeOf(json);
  if (shape !== 'card-v1' && shape !== 'card-v0.3') return damaged(`card ${id} is not an Agent Card`);
  // A removal goes by the domain, so a card must not hold another site's content.
  if (!isSameSite(domain, hostOfUrl(finalUrl) ?? '')) damaged(`card ${id} was not served by its own site`);
  const headers: Partial<Record<string, string | null>> = {
    'content-type': card.contentType,
    'cache-control': card.cacheControl,
    etag: card.etag,
  };
  const facts = readFacts({ ...card, json, shape, header: (name) => [headers[name] ?? []].flat() });
  return { ...facts, id, domain, rank, range: rangeOf(rank), name: cardNameIn(json), fetchedAt };
}
