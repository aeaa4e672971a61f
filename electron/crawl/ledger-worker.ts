import { serve } from '../workers/threads';
import { CrawlLedger, type LedgerEntry } from '../store/crawl-ledger';

let ledger: CrawlLedger;

/** The waits for the disk and for locks happen here, and never on the engine's thread. */
const functions = {
  open: (file: string, crawlId: number) => void (ledger = new CrawlLedger(file, crawlId)),
  write: (entry: LedgerEntry) => ledger.write(entry),
  close: () => ledger.close(),
};

export type LedgerFunctions = typeof functions;
serve(functions);
