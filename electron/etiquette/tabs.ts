import { EventEmitter } from 'node:events';
import type { Protocol } from 'devtools-protocol';
import { headerValues } from '../../shared/probes/trace';
import { isRedirect } from '../census/redirects';
import { DevToolsSession } from './browser/devtools';
import { signalsOf, type Delivery, type Rejection, type Signal, type Undelivered } from './upstream';

/** How the request for a page or a frame ended. */
type PageSource = { method: string } & (
  | Undelivered
  | { kind: 'answered'; status: number; rejection?: Rejection; signals: Signal[]; redirectsToHttp: boolean }
);

const keyOf = (url: URL): string => `${url.protocol}//${url.host}${url.pathname}${url.search}`;

/** The latest source of each URL that a tab or a frame was sent to. */
export class PageSources {
  private readonly byUrl = new Map<string, PageSource>();

  note(method: string, url: URL, delivery: Delivery): void {
    if (delivery.kind !== 'answered') return void this.byUrl.set(keyOf(url), { ...delivery, method });
    const { reply, ...rest } = delivery;
    const { status, headers } = reply;
    // The page comes from the browser's cache, with the headers that it had then.
    if (status === 304 && this.of(url.href)) return;
    const redirectsToHttp = isRedirect(status) && /^http:/i.test(headerValues(headers, 'location')[0] ?? '');
    this.byUrl.set(keyOf(url), { ...rest, method, status, signals: signalsOf(headers), redirectsToHttp });
  }

  of(url: string): PageSource | undefined {
    return URL.canParse(url) ? this.byUrl.get(keyOf(new URL(url))) : undefined;
  }
}

/** What a frame shows. A script can rewrite the address, but not this. */
export interface Shown {
  url: string;
  /** Whether it is the browser's own page about an error. */
  isErrorPage: boolean;
  /** Looked up as soon as the frame shows it. */
  source: PageSource | undefined;
}

export interface Tab {
  /** Also the ID of its main frame. */
  id: string;
  session: DevToolsSession;
  isLoading: boolean;
  /** By frame. */
  shown: Map<string, Shown>;
  /** Of its frames that run in processes of their own. */
  frameSessions: Map<string, DevToolsSession>;
}

const AUTO_ATTACH = { autoAttach: true, waitForDebuggerOnStart: true, flatten: true };

/** Follows every tab and frame of the browser, whoever opened it. */
export class Tabs extends EventEmitter<{
  navigated: [Tab, Shown];
  loaded: [Tab];
  dialog: [DevToolsSession];
}> {
  readonly open = new Map<string, Tab>();
  private readonly prepared = new WeakMap<Tab, Promise<void>>();

  constructor(
    private readonly browser: DevToolsSession,
    private readonly userAgent: string,
    private readonly sources: PageSources,
  ) {
    super();
  }

  async watch(): Promise<void> {
    this.browser.on('Target.attachedToTarget', ({ sessionId, targetInfo: { type, targetId: id } }) => {
      if (type !== 'page') return;
      const session = new DevToolsSession(this.browser.pipe, sessionId);
      const tab = { id, session, isLoading: false, shown: new Map(), frameSessions: new Map() };
      this.open.set(id, tab);
      session.on('Page.frameStartedLoading', ({ frameId }) => (tab.isLoading ||= frameId === id));
      session.on('Page.frameStoppedLoading', ({ frameId }) => (tab.isLoading &&= frameId !== id));
      session.on('Page.loadEventFired', () => this.emit('loaded', tab));
      this.prepared.set(tab, this.prepare(tab, session));
    });
    this.browser.on('Target.detachedFromTarget', ({ targetId = '' }) => this.open.delete(targetId));
    await this.browser.send('Target.setAutoAttach', { ...AUTO_ATTACH, filter: [{ type: 'page' }] });
  }

  async create(browserContextId?: string): Promise<Tab> {
    const { targetId } = await this.browser.send('Target.createTarget', {
      url: 'about:blank',
      browserContextId,
    });
    const tab = this.open.get(targetId);
    if (!tab) throw new Error('The browser closed its new tab.');
    // A navigation that overtook the preparation could leave the tab waiting for good.
    await this.prepared.get(tab);
    return tab;
  }

  private async prepare(tab: Tab, session: DevToolsSession): Promise<void> {
    session.on('Target.attachedToTarget', ({ sessionId, targetInfo }) => {
      const child = new DevToolsSession(session.pipe, sessionId);
      if (targetInfo.type !== 'iframe') return child.tell('Runtime.runIfWaitingForDebugger');
      tab.frameSessions.set(targetInfo.targetId, child);
      void this.prepare(tab, child);
    });
    const reported = new Set<string>();
    const note = (frame: Protocol.Page.Frame): void => {
      reported.add(frame.id);
      const url = frame.unreachableUrl ?? frame.url;
      const shown = { url, isErrorPage: frame.unreachableUrl !== undefined, source: this.sources.of(url) };
      tab.shown.set(frame.id, shown);
      if (frame.id === tab.id) this.emit('navigated', tab, shown);
    };
    session.on('Page.frameNavigated', ({ frame }) => note(frame));
    session.on('Page.javascriptDialogOpening', () => this.emit('dialog', session));
    session.tell('Page.enable');
    // Bot detection reads the user agent in the page, and must find what the publisher's server does.
    session.tell('Page.addScriptToEvaluateOnNewDocument', {
      source: `Object.defineProperty(Navigator.prototype, 'userAgent', { get: () => ${JSON.stringify(this.userAgent)} })`,
      runImmediately: true,
    });
    // A page that a service worker supplied would come with none of the site's headers.
    session.tell('Network.enable', { maxTotalBufferSize: 0, maxResourceBufferSize: 0 });
    session.tell('Network.setBypassServiceWorker', { bypass: true });
    // With a filter for frames, the browser would hold each worker back for good.
    session.tell('Target.setAutoAttach', AUTO_ATTACH);
    // What it had loaded before it was told to report.
    const loaded = session.send('Page.getFrameTree').catch(() => null);
    session.tell('Runtime.runIfWaitingForDebugger');
    const trees = [(await loaded)?.frameTree ?? []].flat();
    for (const { frame, childFrames = [] } of trees) {
      if (frame.url && !reported.has(frame.id)) note(frame);
      trees.push(...childFrames);
    }
  }
}
