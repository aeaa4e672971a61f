import { useState, type ReactNode } from 'react';
import { DropZone } from '../../components/fields';
import { formatBytes } from '../../../shared/basics/format';
import { CRAWL_FILE_LIMITS, LIMITS_TEXT, describeCrawlImport } from '../../../shared/crawls/crawl-files';
import { api } from '../../api/client';
import { go } from '../../app/route';
import { openDialog, Confirm } from '../../components/dialogs';
import { toast } from '../../components/toasts';

export function importCrawl(): void {
  openDialog(<ImportCrawlDialog />);
}

function ImportCrawlDialog(): ReactNode {
  const [file, setFile] = useState<File>();

  async function add(): Promise<void> {
    if (!file) return;
    // The connection would close on a message of this size.
    if (file.size > CRAWL_FILE_LIMITS.bytes) throw new Error(`This file is too large. ${LIMITS_TEXT}`);
    const result = await api.crawls.import(file);
    toast(describeCrawlImport(result));
    go('crawls', result.crawl.id);
  }

  return (
    <Confirm title="Import a crawl" verb="Import the crawl" look="primary" disabled={!file} onConfirm={add}>
      <p className="muted">
        A crawl file holds one finished crawl from another lab or data folder. Once it is imported, you can
        search it, compare it with yours, and create its edition. Your removals apply to it, and no site is
        contacted.
      </p>
      <DropZone title={file?.name ?? 'Drop a crawl file here, or choose one'} onFile={setFile}>
        {file ? formatBytes(file.size) : "Its author creates it with Export, on the crawl's page."}
      </DropZone>
    </Confirm>
  );
}
