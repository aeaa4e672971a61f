import type { Hash } from 'node:crypto';
import type { FileEntry } from '@zip.js/zip.js';
import { z } from 'zod';
import { badInput } from '../../shared/basics/errors';
import { formatBytes, quote } from '../../shared/basics/format';
import { objectIn, parseJson } from '../../shared/basics/json';
import { readFacts, type CrawlCards, type NumberedCard } from '../../shared/cards/cards';
import { shapeOf } from '../../shared/cards/declarations';
import { rangeOf } from '../../shared/census/ranges';
import { LIMITS_TEXT, CRAWL_FILE_LIMITS } from '../../shared/crawls/crawl-files';
import { cardCount } from '../../shared/crawls/crawls';
import { MAX_LIST_ROWS, MAX_LIST_BYTES } from '../../shared/crawls/lists';
import { isSameSite } from '../base/names';
import { bytesIn, chunksIn, entriesOf } from '../base/zip';
import { anonymousFacts, cardNameIn } from '../store/card-rows';
import { PackedTexts } from '../store/packed-texts';
import { hostOfUrl } from '../store/erasers';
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

/** A few megabytes can unpack to a gigabyte, so no list and no card's long texts are held unpacked. */
export interface CrawlFile {
  summary: FileSummary;
  /** Numbered from 1, in the file's order. */
  cards: Omit<CrawlCards, 'held'> & {
    held: Pick<NumberedCard, 'id' | 'domain' | 'rank' | 'range' | 'shape'>[];
  };
  wholeCard: (id: number) => NumberedCard;
  /** By their hashes. */
  lists: Map<string, FileEntry>;
}

/** A card and its headers, with every character escaped. */
const LONGEST_LINE = 4 * 1024 ** 2;
/**
 * Only the unchecked places make a summary large. Each has 21 bytes and two marks, and it and its line of the list take
 * over 3 bytes of the file. `spare` is for the rest of the summary.
 */
const SUMMARY_BYTES = { perFileByte: 7, spare: 12 * 1024 ** 2 };
const SUMMARY_MARKS = { perFileByte: 2 / 3, spare: 1_000_000 };

function refuse(cause: string): never {
  throw badInput(`${cause} Nothing was imported.`);
}

export const damaged = (what: string): never => refuse(`This crawl file is damaged: ${what}.`);

function parsed<Schema extends z.ZodType>(schema: Schema, json: unknown, place: string): z.infer<Schema> {
  const { data, error } = schema.safeParse(json);
  const field = error?.issues[0]?.path.join('.');
  return error ? damaged(`${place} is not valid${field ? ` at ${quote(field)}` : ''}`) : data;
}

/** Checks the form of the summary and of each card. */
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

  const json = await summaryJsonIn(entryOf(SUMMARY_ENTRY, CRAWL_FILE_LIMITS.summaryBytes), bytes.length);
  const { canvassCrawl: format } = objectIn(json);
  if (typeof format === 'number' && format > FORMAT)
    refuse('This crawl file was made by a newer release of Canvass. Upgrade to import it.');
  const summary = parsed(SUMMARY, format === 1 ? parsed(FORMAT_1, json, SUMMARY_ENTRY) : json, SUMMARY_ENTRY);
  if (cardCount(summary.totals) > CRAWL_FILE_LIMITS.cards)
    refuse(`This crawl file has too many cards. ${LIMITS_TEXT}`);

  const hashes = [summary.list.populationSha256, summary.list.selectedSha256];
  // A stored list also has a rank on each line.
  const lists = new Map(
    hashes.map((each) => [each, entryOf(listEntry(each), MAX_LIST_BYTES + 8 * MAX_LIST_ROWS)]),
  );
  return { summary, lists, ...(await cardsIn(entryOf(CARDS_ENTRY, CRAWL_FILE_LIMITS.cardBytes))) };
}

const unpackingFails = ({ filename }: FileEntry): never => damaged(`${filename} cannot be unpacked`);

/** Each value takes memory, however short its text is, so they are counted before they are parsed. */
async function summaryJsonIn(entry: FileEntry, fileBytes: number): Promise<unknown> {
  if (entry.uncompressedSize > SUMMARY_BYTES.spare + SUMMARY_BYTES.perFileByte * fileBytes)
    damaged(`${SUMMARY_ENTRY} is too large for the rest of the file`);
  const bytes = await bytesIn(entry).catch(() => unpackingFails(entry));
  let marksLeft = SUMMARY_MARKS.spare + Math.min(SUMMARY_MARKS.perFileByte * fileBytes, 2 * MAX_LIST_ROWS);
  for (const mark of Buffer.from('{[,'))
    for (let at = bytes.indexOf(mark); at >= 0; at = bytes.indexOf(mark, at + 1))
      if (--marksLeft < 0) damaged(`${SUMMARY_ENTRY} has more values than any crawl of its size has`);
  return parseJson(String(bytes));
}

/** As the entry is unpacked. Lines are numbered from 1. */
export async function forEachLine(
  entry: FileEntry,
  visit: (line: string, number: number) => void,
  digest?: Hash,
): Promise<void> {
  let rest = Buffer.alloc(0);
  let number = 0;
  for await (const chunk of chunksIn(entry, () => unpackingFails(entry))) {
    digest?.update(chunk);
    const bytes = Buffer.concat([rest, chunk]);
    let start = 0;
    for (let end = bytes.indexOf(10); end >= 0; end = bytes.indexOf(10, start)) {
      visit(bytes.toString('utf8', start, end), ++number);
      start = end + 1;
    }
    rest = bytes.subarray(start);
    if (rest.length > LONGEST_LINE) damaged(`line ${number + 1} of ${entry.filename} is too long`);
  }
  if (rest.length > 0) damaged('a part of it ends in the middle of a line');
}

async function cardsIn(entry: FileEntry): Promise<Pick<CrawlFile, 'cards' | 'wholeCard'>> {
  const [wholeCards, bodies] = [new PackedTexts(), new PackedTexts()];
  const cards: CrawlFile['cards'] = { held: [], removed: [], keptGroups: new Map(), bodyOf: bodies.get };
  await forEachLine(entry, (line, id) => {
    if (id > CRAWL_FILE_LIMITS.cards) refuse(`This crawl file has too many cards. ${LIMITS_TEXT}`);
    const card = parsed(CARD, parseJson(line), `card ${id}`);
    const group = card.domain === null ? card.standing?.group : card.keptGroup;
    if (group !== undefined) cards.keptGroups.set(id, group);
    if (card.domain === null) {
      const facts = anonymousFacts({ ...card, finalUrl: '', provider: null });
      cards.removed.push({ ...facts, id, range: card.range, standing: card.standing });
      return;
    }
    if (card.rank < (cards.held.at(-1)?.rank ?? 0)) damaged(`card ${id} is not in rank order`);
    const whole = heldCardOf(card, id);
    cards.held.push({ id, domain: card.domain, rank: card.rank, range: whole.range, shape: whole.shape });
    wholeCards.set(id, JSON.stringify(whole));
    bodies.set(id, card.body);
  });
  return { cards, wholeCard: (id) => JSON.parse(wholeCards.get(id)) as NumberedCard };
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
