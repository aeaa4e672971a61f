import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { Problem } from '../../shared/errors';
import type { ListSelection, PreparedList, RangeSize, TrancoMetadata } from '../../shared/lists';
import { rangeOf, type Range } from '../../shared/ranges';
import { isPublicName } from '../census/names';
import { readList } from './read-list';
import { sampler } from './sample';
import { writeSeedFile } from './seed-file';
import type { RankedName } from './seed-table';

export interface ListJob {
  /** A file's path, or its content. */
  source: string | Uint8Array;
  name: string;
  tranco: TrancoMetadata | null;
  selection: ListSelection;
  folder: string;
}

const ENTRIES_SHOWN = 6;

/** Reads a list, and stores the names to be checked in the lists folder. */
export async function prepareList({
  source,
  name,
  tranco,
  selection,
  folder,
}: ListJob): Promise<PreparedList> {
  const file =
    typeof source === 'string'
      ? readFileSync(source)
      : Buffer.from(source.buffer, source.byteOffset, source.length);
  const sha256 = createHash('sha256').update(file).digest('hex');
  const { table, ...read } = await readList(file);
  if (table.size === 0) throw new Problem('bad-input', 'The list has no rows.');
  const { top = null, sample = null } = selection;

  function* names(keep: (range: Range) => boolean, tally: Tally): Generator<RankedName> {
    let taken = 0;
    for (const entry of table.inRankOrder()) {
      if (taken++ === top) return;
      if (keep(rangeOf(entry.rank))) yield tally.count(entry);
    }
  }

  const whole = new Tally();
  const populationSha256 = writeSeedFile(
    folder,
    names(() => true, whole),
  );
  const ranges = [...whole.sizes].map(([range, population]): RangeSize => ({
    range,
    population,
    listed: Math.min(population, sample?.perRange ?? population),
  }));
  const chosen = sample ? new Tally() : whole;
  const seedsSha256 = sample
    ? writeSeedFile(folder, names(sampler(ranges, sample), chosen))
    : populationSha256;
  return {
    provenance: { name, tranco, sha256, populationSha256, seedsSha256, top, sample },
    reading: {
      ...read,
      ranges,
      repeats: read.rows - table.size,
      invalid: chosen.invalid,
      firstEntries: chosen.firstEntries,
    },
  };
}

class Tally {
  readonly sizes = new Map<Range, number>();
  readonly firstEntries: RankedName[] = [];
  invalid = 0;

  count(entry: RankedName): RankedName {
    const range = rangeOf(entry.rank);
    this.sizes.set(range, (this.sizes.get(range) ?? 0) + 1);
    if (!isPublicName(entry.name)) this.invalid++;
    if (this.firstEntries.length < ENTRIES_SHOWN) this.firstEntries.push(entry);
    return entry;
  }
}
