import { readFileSync } from 'node:fs';
import type { z } from 'zod';
import { sum } from '../../shared/basics/collections';
import { badInput } from '../../shared/basics/errors';
import type { CrawlCards } from '../../shared/cards/cards';
import { CRAWL_FILE_LIMITS, LIMITS_TEXT } from '../../shared/crawls/crawl-files';
import type { CrawlSummary } from '../../shared/crawls/crawls';
import { zipOf, type ZipFiles } from '../base/zip';
import { storedListPath, verifyStoredList } from '../lists/stored-list';
import { CardStore } from '../store/card-store';
import { CrawlRows } from '../store/crawl-rows';
import type { Database } from '../store/sqlite';
import { CRAWL_FILE_TABLES } from '../store/table-policies';
import { CARD, SUMMARY, listEntry, CARDS_ENTRY, FORMAT, SUMMARY_ENTRY } from './schema';

/** `unchecked` has every place in its list that it is not known to have checked, if that can be told. */
export async function writeCrawlFile(
  crawl: CrawlSummary,
  unchecked: readonly number[] | null,
  db: Database,
  listFolder: string,
): Promise<Uint8Array> {
  const files: ZipFiles = {
    [SUMMARY_ENTRY]: JSON.stringify({ canvassCrawl: FORMAT, ...summaryOf(crawl, unchecked, db) }),
  };
  const lines = cardsOf(new CardStore(db).ofCrawl(crawl.id)).map((card) =>
    Buffer.from(`${JSON.stringify(card)}\n`),
  );
  const tooLarge = badInput(`Crawl ${crawl.id} is too large for a crawl file. ${LIMITS_TEXT}`);
  if (
    lines.length > CRAWL_FILE_LIMITS.cards ||
    sum(lines, ({ length }) => length) > CRAWL_FILE_LIMITS.cardBytes
  )
    throw tooLarge;
  files[CARDS_ENTRY] = Buffer.concat(lines);
  for (const sha256 of [crawl.list.populationSha256, crawl.list.selectedSha256]) {
    await verifyStoredList(listFolder, sha256);
    files[listEntry(sha256)] = readFileSync(storedListPath(listFolder, sha256));
  }
  const zip = await zipOf(files);
  if (zip.length > CRAWL_FILE_LIMITS.bytes) throw tooLarge;
  return zip;
}

/** The schema leaves out all that it does not name, such as the ID of the signing key. */
function fitted(schema: z.ZodType<object>, value: object): object {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  throw badInput(
    `This crawl cannot be exported: its ${error.issues[0]?.path.join('.') || 'card'} does not fit the limits of a crawl file.`,
  );
}

function summaryOf(crawl: CrawlSummary, unchecked: readonly number[] | null, db: Database): object {
  const rows = new CrawlRows(db, crawl.id);
  return fitted(SUMMARY, {
    ...rows.crawl(),
    // A path can name a person.
    runs: crawl.runs.map((run) => ({
      ...run,
      network: { ...run.network, caFile: run.network.caFile && '(not exported)' },
    })),
    ...Object.fromEntries(CRAWL_FILE_TABLES.map(([table, member]) => [member, rows.all(table)])),
    ...(unchecked && {
      listsAllUnchecked: true,
      uncheckedPositions: unchecked.map((position) => ({ position })),
    }),
  });
}

function cardsOf({ held, removed, keptGroups, bodyOf }: CrawlCards): object[] {
  return [
    ...held.map((card) => ({ ...card, body: bodyOf(card.id), keptGroup: keptGroups.get(card.id) })),
    ...removed.map((card) => ({
      ...card,
      domain: null,
      standing: card.standing && { ...card.standing, group: keptGroups.get(card.id) },
    })),
  ].map((card) => fitted(CARD, card));
}
