import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { Problem } from '../../shared/errors';
import type {
  ListProvenance,
  ListSelection,
  PreparedList,
  RangeSize,
  TrancoMetadata,
} from '../../shared/lists';
import { rangeOf, type Range } from '../../shared/ranges';
import { isPublicName } from '../census/names';
import { readList, type ReadList } from './read-list';
import { sampler } from './sample';
import { readSeedFile, writeSeedFile } from './seed-file';
import type { RankedName } from './seed-table';

export interface ListJob {
  /** A file's path, its content, or a list that is stored already. */
  source: string | Uint8Array | ListProvenance;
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
  const { table, sha256, ...read } = await readSource(source, folder);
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

async function readSource(source: ListJob['source'], folder: string): Promise<ReadList & { sha256: string }> {
  if (typeof source === 'object' && 'populationSha256' in source) {
    const table = await readSeedFile(folder, source.populationSha256);
    return { table, sha256: source.sha256, rows: table.size, ranked: true, skipped: [] };
  }
  const file =
    typeof source === 'string'
      ? readFileSync(source)
      : Buffer.from(source.buffer, source.byteOffset, source.length);
  return { ...(await readList(file)), sha256: createHash('sha256').update(file).digest('hex') };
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
