import { randomInt, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readdir, rm, stat, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { ListSource } from '../../shared/api/crawls';
import { badInput, Problem, unreadableFile } from '../../shared/basics/errors';
import { MOST_BREAKDOWN_COLUMNS } from '../../shared/crawls/breakdown';
import {
  MAX_LIST_BYTES,
  MAX_SEED,
  type ListChoice,
  type ListProvenance,
  type ListSelection,
  type PreparedList,
} from '../../shared/crawls/lists';
import type { SocketTransport } from '../net/transport';
import type { Clock } from '../base/clock';
import { replaceFile } from '../base/files';
import { jobsOf } from '../workers/threads';
import type { ListJob } from './prepare-list';
import { tooLarge } from './table';
import type { Listing } from './stored-list';
import type { ListJobs } from './list-worker';

const UNUSED_FOR_MS = 24 * 3_600_000;
/** The folder may have been the user's before it was ours. */
const OWN_FILE =
  /^([0-9a-f]{64}\.csv|[0-9a-f-]{36}\.part|upload-[0-9a-f-]{36}\.download|tranco-\w+\.download)$/;

const inThread = jobsOf<ListJobs>('list');

interface ListsParts {
  openTransport: () => SocketTransport;
  userAgent: () => string;
  clock: Clock;
  listOfCrawl: (id: number) => ListProvenance;
  demoList?: Uint8Array;
}

function selectionOf({ top, sample, seed, breakdown = [] }: ListChoice): ListSelection {
  const isWithin = (value: number | undefined, least: number, most = Infinity): boolean =>
    value === undefined || (Number.isInteger(value) && value >= least && value <= most);
  if (!isWithin(top, 1) || !isWithin(sample, 1) || !isWithin(seed, 0, MAX_SEED))
    throw badInput(`top and sample must be whole numbers of at least 1, and seed one from 0 to ${MAX_SEED}.`);
  if (seed !== undefined && !sample) throw badInput('A random seed can be given only with a sample.');
  if (!Array.isArray(breakdown) || breakdown.length > MOST_BREAKDOWN_COLUMNS)
    throw badInput(`A breakdown is a list of up to ${MOST_BREAKDOWN_COLUMNS} columns.`);
  return {
    top,
    breakdown,
    sample: sample ? { perRange: sample, seed: seed ?? randomInt(MAX_SEED) } : undefined,
  };
}

async function checkFile(path: string): Promise<void> {
  const file = await stat(path).catch((error: unknown) => {
    throw unreadableFile(path, error);
  });
  if (file.isDirectory()) throw badInput(`${path} is a folder. Give a CSV, zip or gzip file.`);
  if (file.size > MAX_LIST_BYTES) throw tooLarge();
}

/** Turns files, Tranco IDs and earlier crawls into stored domain lists. */
export class Lists {
  constructor(
    readonly folder: string,
    private readonly parts: ListsParts,
  ) {}

  /** Nothing is sent to the list's sites. */
  async read(
    source: ListSource | { kind: 'file'; path: string },
    choice: ListChoice = {},
    onProgress: (message: string) => void = () => undefined,
  ): Promise<PreparedList> {
    const selection = selectionOf(choice);
    switch (source.kind) {
      case 'file':
        await checkFile(source.path);
        return this.prepare({ source: source.path, name: basename(source.path), selection });
      case 'upload':
        return this.prepare({ source: this.uploadPath(source.uploadId), name: source.name, selection });
      case 'crawl': {
        // The names that the earlier crawl chose from, under the same provenance.
        const list = this.parts.listOfCrawl(source.id);
        const top = list.top !== null && list.top < (selection.top ?? Infinity) ? list.top : selection.top;
        return this.prepare({
          source: list,
          name: list.name,
          tranco: list.tranco,
          selection: { ...selection, top },
        });
      }
      case 'tranco':
        return this.fromTranco(source.id.trim(), selection, onProgress);
      case 'demo':
        if (!this.parts.demoList) throw badInput('The demo list can be crawled only in the demo.');
        return this.prepare({ source: this.parts.demoList, name: 'Demo list', selection });
    }
  }

  /** Keeps a file from the console, so that it can be read again with another selection. Returns its ID. */
  async upload(bytes: Uint8Array): Promise<string> {
    const id = randomUUID();
    await writeFile(this.uploadPath(id), bytes, { mode: 0o600 });
    return id;
  }

  async find(names: readonly string[]): Promise<Listing[]> {
    const hasLists = names.length > 0 && (await readdir(this.folder).catch(() => [])).length > 0;
    return hasLists ? inThread((thread) => thread.findInLists(this.folder, names)) : [];
  }

  /** Deletes what previews and downloads left behind, once it is a day old. */
  async prune(inUse: readonly ListProvenance[]): Promise<void> {
    const kept = new Set(inUse.flatMap((list) => [list.populationSha256, list.selectedSha256]));
    const ours = (await readdir(this.folder)).filter(
      (name) => OWN_FILE.test(name) && !kept.has(basename(name, '.csv')),
    );
    for (const file of ours.map((name) => join(this.folder, name))) {
      const modified = await stat(file).then(({ mtimeMs }) => mtimeMs, Date.now);
      if (Date.now() - modified > UNUSED_FOR_MS) await rm(file, { force: true });
    }
  }

  private async fromTranco(
    id: string,
    selection: ListSelection,
    onProgress: (message: string) => void,
  ): Promise<PreparedList> {
    const [{ createDownloader }, { TrancoClient }] = await Promise.all([
      import('../net/http/fetcher'),
      import('./tranco'),
    ]);
    const transport = this.parts.openTransport();
    const downloader = createDownloader(transport);
    try {
      const client = new TrancoClient(downloader, this.parts.userAgent(), onProgress, this.parts.clock);
      const list = await client.find(id);
      const job = { name: `Tranco ${list.metadata.id}`, tranco: list.metadata, selection };
      // An ID always names the same list, so it is downloaded once.
      const kept = join(this.folder, `tranco-${list.metadata.id}.download`);
      if (existsSync(kept)) return await this.prepare({ ...job, source: kept });
      const source = await client.download(list);
      const prepared = await this.prepare({ ...job, source });
      replaceFile(kept, source, 0o600);
      return prepared;
    } finally {
      await downloader.destroy();
      transport.close();
    }
  }

  private uploadPath(id: string): string {
    return join(this.folder, `upload-${id}.download`);
  }

  private async prepare(job: Omit<ListJob, 'folder'>): Promise<PreparedList> {
    try {
      return await inThread((thread) => thread.prepareList({ ...job, folder: this.folder }));
    } catch (error) {
      throw error instanceof Problem ? new Problem(error.kind, `${job.name}: ${error.message}`) : error;
    }
  }
}
