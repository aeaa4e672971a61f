import { randomInt } from 'node:crypto';
import type { ListSource } from '../../shared/api/crawls';
import { Problem } from '../../shared/basics/errors';
import { MAX_SEED, type ListChoice, type ListSelection, type PreparedList } from '../../shared/crawls/lists';
import type { Lists } from '../lists/lists';
import type { Crawls } from './crawls';
import { MOST_BREAKDOWN_COLUMNS } from '../../shared/crawls/breakdown';

export type ReadList = (
  source: ListSource | { kind: 'file'; path: string },
  choice?: ListChoice,
  onProgress?: (message: string) => void,
) => Promise<PreparedList>;

function selectionOf({ top, sample, seed, breakdown = [] }: ListChoice): ListSelection {
  const isWithin = (value: number | undefined, least: number, most = Infinity): boolean =>
    value === undefined || (Number.isInteger(value) && value >= least && value <= most);
  if (!isWithin(top, 1) || !isWithin(sample, 1) || !isWithin(seed, 0, MAX_SEED))
    throw new Problem(
      'bad-input',
      `top and sample must be whole numbers of at least 1, and seed one from 0 to ${MAX_SEED}.`,
    );
  if (seed !== undefined && !sample)
    throw new Problem('bad-input', 'A random seed can be given only with a sample.');
  if (!Array.isArray(breakdown) || breakdown.length > MOST_BREAKDOWN_COLUMNS)
    throw new Problem('bad-input', `A breakdown is a list of up to ${MOST_BREAKDOWN_COLUMNS} columns.`);
  return {
    top,
    breakdown,
    sample: sample ? { perRange: sample, seed: seed ?? randomInt(MAX_SEED) } : undefined,
  };
}

/** Gives the way to turn any source into a stored domain list. Nothing is sent to its sites. */
export function listReader(lists: Lists, crawls: Crawls, demoList?: Uint8Array): ReadList {
  return async (source, choice = {}, onProgress) => {
    const selection = selectionOf(choice);
    if (source.kind === 'file') return lists.fromFile(source.path, selection);
    if (source.kind === 'upload') return lists.fromUpload(source.uploadId, source.name, selection);
    if (source.kind === 'crawl') return lists.fromCrawl(crawls.get(source.id), selection);
    if (source.kind === 'tranco') return lists.fromTranco(source.id.trim(), selection, onProgress);
    if (!demoList) throw new Problem('bad-input', 'The demo list can be crawled only in the demo.');
    return lists.fromBytes(demoList, 'Demo list', selection);
  };
}
