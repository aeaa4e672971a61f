import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { AppInfo } from '../../shared/api/console';
import { deletePath } from '../base/files';
import { DEMO_OPERATOR, SHOWCASE, demoEntries, type DemoEntry } from '../demo/demo-web';
import type { DemoFunctions } from '../demo/demo-worker';
import { defaultDataDir } from '../store/data-folder';
import { startThread, type Remote } from '../workers/threads';
import { openApp, type App } from './app';

const IDENTITY = {
  token: 'CanvassDemo',
  version: '1.0',
  policyUrl: `https://${DEMO_OPERATOR}/bot`,
  contact: 'census@census.demo',
};
const LAST_ERA = 6;

/** The use cases on the demo's own data folder. They reach only a simulated web, which has a thread to itself. */
export async function openDemo(dataDir = defaultDataDir()): Promise<App & Pick<AppInfo, 'examples'>> {
  const entries = demoEntries();
  const scratch = mkdtempSync(join(tmpdir(), 'canvass-demo-'));
  const web = startThread<DemoFunctions>('demo');
  let app: App | undefined;
  const close = async (): Promise<void> => {
    await app?.close();
    await web.stop();
    deletePath(scratch);
  };

  try {
    const { authority, ...address } = await web.call.start();
    const caFile = join(scratch, 'authority.pem');
    writeFileSync(caFile, authority);
    const demoList = Buffer.from(entries.map(({ rank, host }) => `${rank},${host}\n`).join(''));
    app = openApp({ dataDir: join(dataDir, 'demo'), pinned: { ...address, caFile }, demoList });
    await setUp(app, web.call, entries);
    const examples = SHOWCASE.map(({ label }, index) => ({ domain: entries[index]?.host ?? '', label }));
    return { ...app, examples, close };
  } catch (error) {
    await close();
    throw error;
  }
}

async function setUp(
  { crawls, settings, site, desk }: App,
  web: Remote<DemoFunctions>,
  entries: readonly DemoEntry[],
): Promise<void> {
  if (!settings.identities.get()) {
    settings.identities.set(IDENTITY);
    const optedOut = entries.filter(({ outcome }) => outcome === 'opted-out');
    desk.optOuts.add(optedOut.map(({ host }) => ({ entry: host, reason: 'Requested by email' })));
  }
  const published = settings.identities.get()?.contact ? site.kit().publications : [];
  for (const { url, body, headers } of published)
    await web.publish(url, { status: 200, body, headers: Object.fromEntries(headers) });
  // The web changes before each new crawl, so that a comparison has something to find.
  const setEra = (crawlsBefore: number): void =>
    void web.setEra.asEvent(Math.min(LAST_ERA, Math.max(0, crawlsBefore)));
  setEra(crawls.all().length - 1);
  crawls.on('creating', () => setEra(crawls.all().length));
}
