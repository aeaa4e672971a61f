import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { ListSelection, PreparedList } from '../../shared/lists';
import { builtFile } from '../package-info';
import { openServices, type Services } from '../services';
import { SHOWCASE, demoEntries } from './demo-web';
import type { WebAddress } from './simulated-web';

export interface Demo {
  /** They work on the demo's own data folder, and reach only its simulated web. */
  services: Services;
  examples: { domain: string; label: string }[];
  list: (selection: ListSelection) => Promise<PreparedList>;
  /** Call before a new crawl, so that it has changes to find. */
  moveOn: () => void;
  close: () => Promise<void>;
}

const IDENTITY = {
  token: 'CanvassDemo',
  version: '1.0',
  policyUrl: 'https://census.demo/bot',
  contact: 'census@census.demo',
};
const LAST_ERA = 6;

/** Starts the simulated web on a thread of its own, so that its work is not timed as the crawler's. */
export async function openDemo(dataDir: string): Promise<Demo> {
  const folder = join(dataDir, 'demo');
  const entries = demoEntries();
  const worker = new Worker(builtFile('demo-worker.cjs'), { workerData: 0 });
  const [{ authority, ...address }] = (await once(worker, 'message')) as [WebAddress];
  worker.unref();
  const scratch = mkdtempSync(join(tmpdir(), 'canvass-demo-'));
  const caFile = join(scratch, 'authority.pem');
  writeFileSync(caFile, authority);

  const services = openServices(folder, { ...address, caFile });
  if (!services.identities.get()) {
    services.identities.set(IDENTITY);
    services.optOuts.add(
      entries
        .filter(({ outcome }) => outcome === 'opted-out')
        .map(({ host }) => ({ entry: host, reason: 'Asked by email' })),
    );
  }
  const setEra = (crawlsBefore: number): void =>
    worker.postMessage(Math.min(LAST_ERA, Math.max(0, crawlsBefore)));
  setEra(services.crawls.all().length - 1);

  return {
    services,
    examples: SHOWCASE.map(({ label }, index) => ({ domain: entries[index]?.host ?? '', label })),
    list: (selection) =>
      services.lists.fromBytes(
        Buffer.from(entries.map(({ rank, host }) => `${rank},${host}\n`).join('')),
        'Demo list',
        selection,
      ),
    moveOn: () => setEra(services.crawls.all().length),
    close: async () => {
      await services.close();
      await worker.terminate();
      rmSync(scratch, { recursive: true, force: true });
    },
  };
}
