import { serve } from '../workers/threads';
import { CrawlWriter, type WriterEntry } from '../store/crawl-writer';

let writer: CrawlWriter;

/** The waits for the disk and for locks happen here, and never on the engine's thread. */
const functions = {
  open: (file: string, crawlId: number) => void (writer = new CrawlWriter(file, crawlId)),
  write: (entry: WriterEntry) => writer.write(entry),
  close: () => writer.close(),
};

export type WriterFunctions = typeof functions;
serve(functions);
