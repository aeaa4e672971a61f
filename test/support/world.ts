import { mkdtempSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startSimulatedWeb } from '../../electron/demo/simulated-web';
import { jsonPage, page, type SiteDirectory } from '../../electron/demo/site';
import { openApp } from '../../electron/app/app';
import { CARD_PATH } from '../../shared/census/method';
import { openDatabase } from '../../electron/store/database';

export const OPERATOR = 'operator.demo';
export const IDENTITY = { token: 'TestBot', version: '2.1', policyUrl: `https://${OPERATOR}/bot` };
export const CARD = {
  name: 'Test agent',
  supportedInterfaces: [{ url: 'https://agent.demo/a2a', protocolBinding: 'JSONRPC' }],
};

export const text = (body) => page('text/plain', body);
export const routes = (replies, more = {}) => ({ reply: (path) => replies[path], ...more });
export const cardSite = (more = {}) => routes({ [CARD_PATH]: jsonPage(CARD) }, more);
export const hang = () => {};
export const numbered = (count, stem = 'site') =>
  Array.from({ length: count }, (_, index) => `${stem}${index}.demo`);

export function scratchFolder(onDone) {
  const folder = mkdtempSync(join(tmpdir(), 'canvass-test-'));
  onDone(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A simulated web with its log, and a data folder whose settings point at it. `onDone` registers clean-ups. */
export async function openWorld(
  onDone,
  sites: SiteDirectory | Record<string, object>,
  { intervalMs = 0, identity = true } = {},
) {
  const scratch = scratchFolder(onDone);
  const log = { requests: [], handshakes: [], controls: [], ownSite: [], peakInFlight: 0 };
  const inFlight = new Set();
  const web = await startSimulatedWeb(typeof sites === 'function' ? sites : (host) => sites[host], {
    onHandshake: (host) => (host === OPERATOR ? log.controls : log.handshakes).push(host),
    onRequest: ({ headers, url, method, socket }, response) => {
      if (headers.host === OPERATOR) return void log.ownSite.push(url);
      log.requests.push({ host: headers.host, path: url, method, headers, socket, at: performance.now() });
      // The crawler can have a reply, and ask again, before its `close` fires here.
      for (const each of inFlight) if (each.writableEnded || each.destroyed) inFlight.delete(each);
      log.peakInFlight = Math.max(log.peakInFlight, inFlight.add(response).size);
    },
  });
  const file = (name, content) => {
    writeFileSync(join(scratch, name), content);
    return join(scratch, name);
  };
  const { authority, ...address } = web.address;
  const settings = { ...address, caFile: file('authority.pem', authority), originIntervalMs: intervalMs };
  const dataDir = join(scratch, 'data');
  const app = openApp({ dataDir });
  app.settings.setNetwork(settings);
  const db = openDatabase(app.folder.database);
  if (identity) app.settings.identities.set(IDENTITY);
  onDone(async () => {
    await app.close();
    db.close();
    web.close();
  });

  const listFile = (names) => file('list.csv', names.map((name, index) => `${index + 1},${name}\n`).join(''));
  const start = async (names, selection = {}) =>
    app.crawls.start(await app.lists.read({ kind: 'file', path: listFile(names) }, selection));
  return {
    web,
    log,
    scratch,
    dataDir,
    app,
    /** A connection of the test's own. */
    db,
    settings,
    setNetwork: (changes) => app.settings.setNetwork(Object.assign(settings, changes)),
    file,
    listFile,
    start,
    crawl: async (names, selection = {}) => (await start(names, selection)).done,
    /** Publishes a crawl, and gives the edition with the text of its page. */
    edition: async (id) => {
      const { edition, zip } = app.reports.edition(await app.reports.createEdition(id, false));
      return { ...edition, zip, page: String((await app.reports.filesOf(edition.id))['index.html']) };
    },
    probe: (name) => app.probes.run(name),
    /** The paths that a site was sent, with `www` before those on its www. form. */
    sentTo: (name) =>
      log.requests
        .filter(({ host }) => host === name || host === `www.${name}`)
        .map(({ host, path }) => (host === name ? path : `www${path}`)),
    repeatedUrls: () => log.requests.length - new Set(log.requests.map(({ host, path }) => host + path)).size,
  };
}

/** For a world that a whole file shares: call `undo` in `afterAll`. */
export function cleanUps() {
  const steps = [];
  return {
    add: (step) => steps.push(step),
    undo: async () => {
      for (const step of steps.reverse()) await step();
    },
  };
}

/** Polls. The deadline only ends a test that would hang, and names what it was waiting for. */
export async function until(condition, limitMs = 90_000) {
  const deadline = performance.now() + limitMs;
  while (!(await condition())) {
    if (performance.now() > deadline) throw new Error(`Still false after ${limitMs / 1000} s: ${condition}`);
    await sleep(10);
  }
}

export function byOutcome({ totals }) {
  const counts = {};
  for (const { outcome, count } of totals) counts[outcome] = (counts[outcome] ?? 0) + count;
  return counts;
}

/** Every file under a folder whose bytes hold the text. Not for a folder whose database this process must keep locked. */
export function filesHolding(folder, needle) {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter(
    (name) => statSync(join(folder, name)).isFile() && readFileSync(join(folder, name)).includes(needle),
  );
}
