import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../shared/basics/errors';
import { plural } from '../../shared/basics/format';
import type { PageCapture, VisitLog, VisitState } from '../../shared/visits/visits';
import { capturePage } from './capture';
import type { OpenVisit } from './open-visit';
import type { Shown, Tab } from './tabs';
import { isOverload } from './upstream';

const TRIES = 3;
const QUIET_MS = 700;
/** A page that is still loading, and sends nothing, is busy with its scripts. */
const QUIET_WHILE_LOADING_MS = 10_000;
/** A page that polls never goes quiet. */
const LONGEST_SETTLE_MS = 60_000;
const WORST_FIRST = ['halted', 'refused', 'failed'] as const;

interface Trouble {
  state: (typeof WORST_FIRST)[number];
  reason: string;
  /** For the user's eyes, where it says more than may be kept. */
  verbatim?: string;
  /** A page that may be asked for again, after the governor's wait. */
  retry?: string;
}

/** What is wrong with a document that the tab came to show, whether by a redirect, a script or a meta tag. */
function troubleWith({ url, isErrorPage, source }: Shown, asked: string): Trouble | null {
  const request = source && source.method !== 'GET' ? `${source.method} ${url}` : url;
  const subject = request === asked.split('#')[0] ? request : `${asked} led to ${request}, which`;
  if (source?.kind === 'refused')
    return { state: 'refused', reason: `${subject} was refused by Canvass. ${source.reason}` };
  if (source?.kind === 'failed')
    return { state: 'halted', reason: `${subject} could not be fetched. ${source.reason}` };
  if (source && isOverload(source.status))
    return {
      state: 'halted',
      reason: `${subject} answered ${source.status}.`,
      ...(source.method === 'GET' && { retry: url }),
    };
  if (source?.rejection)
    return {
      state: 'failed',
      reason: `${subject} answered ${source.rejection.kept}`,
      verbatim: `${subject} answered ${source.rejection.verbatim}`,
    };
  if (!isErrorPage) return null;
  const isBadRedirect = source && source.status >= 300;
  return {
    state: 'refused',
    reason: `${subject} ${isBadRedirect ? 'redirects in a loop, or to an address that cannot be opened' : 'cannot be shown by the browser'}.`,
  };
}

/** Waits until the page has loaded and gone quiet, or `isOver`. */
async function settle(
  { interceptor, governor, consent }: OpenVisit,
  tab: Tab,
  isOver: () => boolean,
): Promise<void> {
  let busyAt = performance.now();
  let deadline = busyAt + LONGEST_SETTLE_MS;
  for (; !governor.haltedBecause && !isOver(); await sleep(50)) {
    const now = performance.now();
    if (interceptor.isPageLoading) busyAt = now;
    if (consent.isAsking || tab.isLoading) deadline = now + LONGEST_SETTLE_MS;
    if (now > Math.min(deadline, busyAt + (tab.isLoading ? QUIET_WHILE_LOADING_MS : QUIET_MS))) return;
  }
}

async function load(visit: OpenVisit, tab: Tab, url: string, asked: string): Promise<Trouble | null> {
  const troubles: Trouble[] = [];
  const onNavigated = (each: Tab, shown: Shown): unknown =>
    each === tab && troubles.push(...[troubleWith(shown, asked) ?? []].flat());
  visit.tabs.on('navigated', onNavigated);
  try {
    const { errorText, isDownload } = await tab.session.send('Page.navigate', { url });
    await settle(visit, tab, () => troubles.length > 0);
    const unopened = isDownload ? 'is a download, and a visit only opens pages' : 'gave no page to show';
    return troubles[0] ?? (errorText ? { state: 'refused', reason: `${asked} ${unopened}.` } : null);
  } finally {
    visit.tabs.off('navigated', onNavigated);
  }
}

/** Each page has a new tab, so that nothing that an earlier one does can disturb it. */
async function readPage(visit: OpenVisit, context: string, url: string): Promise<PageCapture | Trouble> {
  const { browser, tabs, interceptor, governor } = visit;
  const earlier = [...tabs.open.keys()];
  const tab = await tabs.create(context);
  for (const targetId of earlier) browser.session.tell('Target.closeTarget', { targetId });
  tab.session.tell('Emulation.setDeviceMetricsOverride', {
    width: 1280,
    height: 720,
    deviceScaleFactor: 1,
    mobile: false,
  });
  tab.session.tell('Emulation.setFocusEmulationEnabled', { enabled: true });
  const refusedBefore = interceptor.refusedActions;

  let trouble = await load(visit, tab, url, url);
  for (let tries = 1; trouble?.retry && tries < TRIES && !governor.haltedBecause; tries++)
    trouble = await load(visit, tab, trouble.retry, url);
  if (governor.haltedBecause) return { state: 'halted', reason: governor.haltedBecause };
  if (trouble) return trouble;

  const page = await capturePage(tab, 'showing');
  const shown = tab.shown.get(tab.id);
  const refused = interceptor.refusedActions - refusedBefore;
  const notes = [
    page.withheld,
    refused > 0 &&
      `Canvass refused ${plural(refused, 'request')} that could change something, so an error on the page may not be the site's fault.`,
  ];
  return (shown && troubleWith(shown, url)) ?? { ...page, withheld: notes.filter(Boolean).join(' ') || null };
}

/** Opens each page in turn, and ends the visit. A page that goes wrong does not keep the others from opening. */
export async function openPages(visit: OpenVisit, urls: readonly string[]): Promise<VisitLog> {
  const { browser, proxy, tabs, governor } = visit;
  tabs.on('dialog', (session) => session.tell('Page.handleJavaScriptDialog', { accept: false }));
  // A context other than the default keeps nothing on the disk.
  const context = browser.session
    .send('Target.createBrowserContext', proxy.forContext)
    .then(async ({ browserContextId }) => {
      await browser.session.send('Browser.setDownloadBehavior', { behavior: 'deny', browserContextId });
      return browserContextId;
    });
  const troubles: Trouble[] = [];
  for (const url of urls) {
    const read = await context
      .then((id) => readPage(visit, id, url))
      .catch((error: unknown): Trouble => ({
        state: 'halted',
        reason: governor.haltedBecause ?? `${url} could not be read. ${messageOf(error)}`,
      }));
    if ('state' in read) troubles.push(read);
    else visit.pages.push(read);
    if (governor.haltedBecause) break;
  }
  if (governor.haltedBecause) troubles.push({ state: 'halted', reason: governor.haltedBecause });
  const state: VisitState =
    WORST_FIRST.find((worst) => troubles.some((trouble) => trouble.state === worst)) ?? 'finished';
  const joined = (texts: string[]): string | null => [...new Set(texts)].join('\n') || null;
  const log = await visit.end(state, joined(troubles.map(({ reason }) => reason)));
  return { ...log, reason: joined(troubles.map(({ reason, verbatim }) => verbatim ?? reason)) };
}
