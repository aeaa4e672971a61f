import { mkdtempSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startSimulatedWeb } from '../../electron/demo/simulated-web';
import { jsonPage, page, type SiteDirectory } from '../../electron/demo/site';
import { openServices } from '../../electron/services';
import { CARD_PATH } from '../../shared/method';

export const IDENTITY = { token: 'TestBot', version: '2.1', policyUrl: 'https://operator.demo/bot' };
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
  const log = { requests: [], handshakes: [], peakInFlight: 0 };
  let inFlight = 0;
  const web = await startSimulatedWeb(typeof sites === 'function' ? sites : (host) => sites[host], {
    onHandshake: (host) => log.handshakes.push(host),
    onRequest: ({ headers, url, method, socket }, response) => {
      log.requests.push({ host: headers.host, path: url, method, headers, socket, at: performance.now() });
      log.peakInFlight = Math.max(log.peakInFlight, ++inFlight);
      response.on('close', () => inFlight--);
    },
  });
  const file = (name, content) => {
    writeFileSync(join(scratch, name), content);
    return join(scratch, name);
  };
  const { authority, ...address } = web.address;
  const settings = { ...address, caFile: file('authority.pem', authority), originIntervalMs: intervalMs };
  const dataDir = join(scratch, 'data');
  const services = openServices(dataDir);
  services.settings.set('network', settings);
  if (identity) services.identities.set(IDENTITY);
  onDone(async () => {
    await services.close();
    web.close();
  });

  const listFile = (names) => file('list.csv', names.map((name, index) => `${index + 1},${name}\n`).join(''));
  const start = async (names, selection = {}) =>
    services.crawls.start(await services.lists.fromFile(listFile(names), selection), settings);
  return {
    web,
    log,
    scratch,
    dataDir,
    services,
    settings,
    file,
    listFile,
    start,
    crawl: async (names, selection = {}) => (await start(names, selection)).done,
    probe: (name) => services.prober.start([name], settings)[0].done,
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

export async function until(condition) {
  while (!(await condition())) await sleep(10);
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
