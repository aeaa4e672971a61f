import { plural, formatCount } from '../basics/format';
import type { CrawlSummary } from './crawls';

const MIB = 1024 ** 2;

/** The limits of a crawl file. Its lists have the limits of any list. */
export const CRAWL_FILE_LIMITS = {
  bytes: 200 * MIB,
  cards: 100_000,
  cardBytes: 500 * MIB,
  summaryBytes: 100 * MIB,
};

export const LIMITS_TEXT = `The limits are ${CRAWL_FILE_LIMITS.bytes / MIB} MiB for the file, and ${formatCount(CRAWL_FILE_LIMITS.cards)} cards or ${CRAWL_FILE_LIMITS.cardBytes / MIB} MiB of cards unpacked.`;

export interface CrawlImport {
  crawl: CrawlSummary;
  /** False if the data folder had this crawl already. */
  isNew: boolean;
  /** The cards that were left out, because their sites were removed here. */
  cardsRemoved: number;
}

export function describeCrawlImport({ crawl, isNew, cardsRemoved }: CrawlImport): string {
  if (!isNew) return `This data folder already has that crawl, as crawl ${crawl.id}. Nothing was added.`;
  const removed =
    cardsRemoved > 0
      ? ` ${plural(cardsRemoved, 'card was', 'cards were')} left out because of removals on request, and still ${cardsRemoved === 1 ? 'counts' : 'count'} in the totals.`
      : '';
  return `Imported as crawl ${crawl.id}.${removed}`;
}
