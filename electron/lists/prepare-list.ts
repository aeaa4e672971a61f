import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { badInput } from '../../shared/basics/errors';
import { rangeOf, type Range } from '../../shared/census/ranges';
import type {
  ListProvenance,
  ListSelection,
  PreparedList,
  RangeSize,
  SampleDesign,
  TrancoMetadata,
} from '../../shared/crawls/lists';
import { isPublicName } from '../base/names';
import { seededRandom } from '../base/random';
import type { DomainTable } from './domain-table';
import { readList, type ReadList } from './read-list';
import { readStoredList, writeStoredList } from './stored-list';
import { quote } from '../../shared/basics/format';
import { TLD_COLUMN } from '../../shared/crawls/breakdown';
import { LabelColumn } from './labels';

export interface ListJob {
  /** A file's path, its content, or a list that is stored already. */
  source: string | Uint8Array | ListProvenance;
  name: string;
  tranco?: TrancoMetadata | null;
  selection: ListSelection;
  folder: string;
}

const ENTRIES_SHOWN = 6;

/** Reads a list, and stores the names to be checked in the lists folder. */
export async function prepareList(job: ListJob): Promise<PreparedList> {
  const { source, name, tranco = null, selection, folder } = job;
  const columns = [...new Map(selection.breakdown?.map((column) => [column.toLowerCase(), column])).values()];
  const isTld = (column: string): boolean => column.toLowerCase() === TLD_COLUMN;
  const labelled = columns.filter((column) => !isTld(column));
  const { table, sha256, labels, ...read } = await readSource(job, labelled);
  if (table.size === 0) throw badInput('The list has no rows.');
  const { top = null, sample = null } = selection;

  const sites = table.siteOrder();
  const population = sites.subarray(0, top ?? undefined);
  const ranges = rangeSizes(table, population, sample?.perRange);
  const isDrawn = sample && sampler(ranges, sample);
  const drawn = isDrawn && population.filter((index) => isDrawn(rangeOf(table.rankAt(index))));
  const chosen = drawn ? shuffled(drawn, sample) : population;
  const populationSha256 = writeStoredList(folder, table.entries(population));
  if (columns.some(isTld)) labels.push(tldsOf(table));
  const settled = labels.map((column) => column.settle(chosen));
  return {
    labelNumbers: settled.map(({ numbers }) => numbers),
    provenance: {
      name,
      tranco,
      sha256,
      populationSha256,
      selectedSha256: drawn ? writeStoredList(folder, table.entries(chosen)) : populationSha256,
      top,
      sample,
      ...(sample && { isShuffled: true }),
      isRanked: isStored(source) ? source.isRanked : read.ranked,
    },
    reading: {
      ...read,
      ranges,
      repeats: read.rows - sites.length,
      invalid: chosen.filter((index) => !isPublicName(table.nameAt(index))).length,
      firstEntries: [...table.entries(chosen.subarray(0, ENTRIES_SHOWN))],
      breakdown: settled.map(({ column, labels }) => ({ column, labels })),
    },
  };
}

function tldsOf(table: DomainTable): LabelColumn {
  const tlds = new LabelColumn(TLD_COLUMN, table.size);
  for (let index = 0; index < table.size; index++)
    tlds.set(index, /(?<=\.)[a-z][a-z\d-]*$/.exec(table.nameAt(index))?.[0] ?? 'other');
  return tlds;
}

const isStored = (source: ListJob['source']): source is ListProvenance =>
  typeof source === 'object' && 'populationSha256' in source;

async function readSource(
  { source, folder }: ListJob,
  labelled: readonly string[],
): Promise<ReadList & { sha256: string }> {
  if (isStored(source)) {
    if (labelled[0])
      throw badInput(
        `A stored list keeps only its names and ranks. To break it down by ${quote(labelled[0])}, choose the original file.`,
      );
    const table = await readStoredList(folder, source.populationSha256);
    return {
      table,
      labels: [],
      sha256: source.sha256,
      rows: table.size,
      ranked: source.isRanked !== false,
      headings: null,
      skipped: [],
      skippedCount: 0,
    };
  }
  const file =
    typeof source === 'string'
      ? readFileSync(source)
      : Buffer.from(source.buffer, source.byteOffset, source.length);
  return { ...(await readList(file, labelled)), sha256: hash('sha256', file) };
}

function rangeSizes(table: DomainTable, indexes: Uint32Array, perRange = Infinity): RangeSize[] {
  const sizes = new Map<Range, number>();
  for (const index of indexes) {
    const range = rangeOf(table.rankAt(index));
    sizes.set(range, (sizes.get(range) ?? 0) + 1);
  }
  return [...sizes].map(([range, size]) => ({ range, population: size, listed: Math.min(size, perRange) }));
}

/**
 * Returns a test to put to each name of a list in turn. It draws exactly `listed` names from each range,
 * every such set being equally likely (selection sampling).
 */
export function sampler(ranges: readonly RangeSize[], { seed }: SampleDesign): (range: Range) => boolean {
  const random = seededRandom(seed);
  const left = new Map(
    ranges.map(({ range, population, listed }) => [range, { unseen: population, wanted: listed }]),
  );
  return (range) => {
    const counts = left.get(range);
    if (!counts || random() * counts.unseen-- >= counts.wanted) return false;
    counts.wanted--;
    return true;
  };
}

/** A sample is checked in random order, so that what a crash or a pause leaves out is a random part. It works in place. */
function shuffled(indexes: Uint32Array, { seed }: SampleDesign): Uint32Array {
  // Another stream than the draw's, so that a name's place does not depend on its being drawn.
  const random = seededRandom(~seed);
  for (let last = indexes.length - 1; last > 0; last--) {
    const other = Math.floor(random() * (last + 1));
    [indexes[last], indexes[other]] = [indexes[other] ?? 0, indexes[last] ?? 0];
  }
  return indexes;
}
