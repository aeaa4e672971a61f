import { hash, randomUUID } from 'node:crypto';
import { rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { FileEntry } from '@zip.js/zip.js';
import { badInput } from '../../shared/basics/errors';
import type { NumberedCard } from '../../shared/cards/cards';
import type { CrawlImport } from '../../shared/crawls/crawl-files';
import type { Total } from '../../shared/crawls/crawls';
import { deletePath } from '../base/files';
import { chunksIn } from '../base/zip';
import { standingsOf } from '../cards/analyse';
import { storedListPath, storedListState } from '../lists/stored-list';
import { CardWriter } from '../store/card-rows';
import { CrawlStore } from '../store/crawl-store';
import { inTransaction, type Database } from '../store/sqlite';
import { tombstonesIn, coverOf, removalCount } from '../store/tombstones';
import { checkFigures } from './check-figures';
import { damaged, readCrawlFile } from './read-crawl-file';
import type { FileSummary } from './schema';

/** Nothing is written until the whole file has passed its checks. The card of a site that was removed here is never written. */
export async function importCrawl(
  bytes: Uint8Array,
  db: Database,
  listFolder: string,
): Promise<Omit<CrawlImport, 'crawl'> & { id: number }> {
  const file = await readCrawlFile(bytes);
  await checkFigures(file);
  const { summary, cards, wholeCard, lists } = file;

  function* wholeCards(): Generator<NumberedCard> {
    for (const { id } of cards.held) yield wholeCard(id);
  }
  const standings = standingsOf({ ...cards, held: wholeCards() });
  // This is slow, so only the removals that arrive meanwhile are left for the transaction.
  const removalsBefore = removalCount(db);
  const removed = new Set(cards.held.map(({ domain }) => domain).filter(coverOf(tombstonesIn(db))));
  const store = new CrawlStore(db);
  if (store.idOf(summary.uid) === undefined)
    for (const [sha256, entry] of lists) await keepList(listFolder, sha256, entry);
  return inTransaction(db, () => {
    const knownId = idOfSame(store, summary);
    if (knownId !== undefined) return { id: knownId, isNew: false, cardsRemoved: 0 };
    const cover = coverOf(tombstonesIn(db, removalsBefore));
    for (const { domain } of cards.held) if (cover(domain)) removed.add(domain);
    const id = store.addImported(summary, {
      importedAt: new Date().toISOString(),
      sha256: hash('sha256', bytes),
      listsAllUnchecked: summary.listsAllUnchecked,
      rangesWithRemovals: [...new Set(cards.removed.map(({ range }) => range))],
    });
    const writer = new CardWriter(db);
    for (const { id: number, domain } of cards.held) {
      if (removed.has(domain)) writer.addRemoved(id, wholeCard(number), standings.get(number));
      else writer.add(id, wholeCard(number), cards.bodyOf(number), standings.get(number));
    }
    for (const card of cards.removed) writer.addRemoved(id, card, standings.get(card.id));
    return { id, isNew: true, cardsRemoved: removed.size };
  });
}

/** The file appears whole or not at all. */
async function keepList(folder: string, sha256: string, entry: FileEntry): Promise<void> {
  if ((await storedListState(folder, sha256)) === 'whole') return;
  const draft = join(folder, `${randomUUID()}.part`);
  try {
    const chunks = chunksIn(entry, () => damaged('its list cannot be unpacked'));
    await writeFile(draft, chunks, { mode: 0o600, flush: true });
    await rename(draft, storedListPath(folder, sha256));
  } finally {
    deletePath(draft);
  }
}

/** A crawl that was copied while it was paused can end differently in each folder. */
function idOfSame(store: CrawlStore, { uid, totals }: FileSummary): number | undefined {
  const id = store.idOf(uid);
  const known = id === undefined ? null : store.summary(id, () => true);
  const keysOf = (rows: readonly Total[]): string =>
    rows
      .map(({ range, outcome, detail, count }) => [range, outcome, detail, count].join())
      .sort()
      .join();
  if (!known || (known.state === 'finished' && keysOf(known.totals) === keysOf(totals))) return id;
  throw badInput(
    `Crawl ${id} here has the same ID as the crawl in this file, but other results. Nothing was imported. Delete crawl ${id} first, or import the file into another data folder.`,
  );
}
