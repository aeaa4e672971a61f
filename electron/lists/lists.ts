import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readdir, rm, stat, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { CrawlSummary } from '../../shared/crawls/crawls';
import { Problem, unreadableFile } from '../../shared/basics/errors';
import {
  MAX_LIST_BYTES,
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

export interface TrancoAccess {
  openTransport: () => SocketTransport;
  userAgent: () => string;
  clock: Clock;
}

/** Turns files, Tranco IDs and earlier crawls into stored domain lists. */
export class Lists {
  constructor(
    readonly folder: string,
    private readonly access: TrancoAccess,
  ) {}

  async fromFile(path: string, selection: ListSelection): Promise<PreparedList> {
    const file = await stat(path).catch((error: unknown) => {
      throw unreadableFile(path, error);
    });
    if (file.isDirectory())
      throw new Problem('bad-input', `${path} is a folder. Give a CSV, zip or gzip file.`);
    if (file.size > MAX_LIST_BYTES) throw tooLarge();
    return this.prepare({ source: path, name: basename(path), tranco: null, selection });
  }

  /** Keeps a file from the console, so that it can be read again with another selection. Returns its ID. */
  async upload(bytes: Uint8Array): Promise<string> {
    const id = randomUUID();
    await writeFile(this.uploadPath(id), bytes, { mode: 0o600 });
    return id;
  }

  fromUpload(id: string, name: string, selection: ListSelection): Promise<PreparedList> {
    return this.prepare({ source: this.uploadPath(id), name, tranco: null, selection });
  }

  fromBytes(source: Uint8Array, name: string, selection: ListSelection): Promise<PreparedList> {
    return this.prepare({ source, name, tranco: null, selection });
  }

  /** The names that an earlier crawl chose from, under the same provenance. */
  fromCrawl({ list }: CrawlSummary, selection: ListSelection): Promise<PreparedList> {
    const top = list.top !== null && list.top < (selection.top ?? Infinity) ? list.top : selection.top;
    return this.prepare({
      source: list,
      name: list.name,
      tranco: list.tranco,
      selection: { ...selection, top },
    });
  }

  async fromTranco(
    id: string,
    selection: ListSelection,
    onProgress: (message: string) => void = () => undefined,
  ): Promise<PreparedList> {
    const [{ createDownloader }, { TrancoClient }] = await Promise.all([
      import('../net/http/downloader'),
      import('./tranco'),
    ]);
    const transport = this.access.openTransport();
    const downloader = createDownloader(transport);
    try {
      const client = new TrancoClient(downloader, this.access.userAgent(), onProgress, this.access.clock);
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

  async find(names: readonly string[]): Promise<Listing[]> {
    const hasLists = names.length > 0 && (await readdir(this.folder).catch(() => [])).length > 0;
    return hasLists ? inThread((thread) => thread.findInLists(this.folder, names)) : [];
  }

  /** Deletes what previews and downloads left behind, once it is a day old. */
  async prune(inUse: readonly ListProvenance[]): Promise<void> {
    const kept = new Set(
      inUse.flatMap(({ populationSha256, selectedSha256 }) => [
        `${populationSha256}.csv`,
        `${selectedSha256}.csv`,
      ]),
    );
    const ours = (await readdir(this.folder)).filter((name) => OWN_FILE.test(name) && !kept.has(name));
    for (const file of ours.map((name) => join(this.folder, name))) {
      const modified = await stat(file).then(({ mtimeMs }) => mtimeMs, Date.now);
      if (Date.now() - modified > UNUSED_FOR_MS) await rm(file, { force: true });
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
